(** Recovery from what the specification signs gives the signer's public key. *)
From Coq Require Import Bool Lia ZArith Znumtheory Zpow_facts.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.PrimeField.
From K1 Require Import Curve.Schemes Primality.Moduli.
From K1 Require Import Spec.Curve Spec.Ecdsa Spec.Recovery Spec.Numbers.
Local Open Scope Z_scope.

Add Field scalars : (GZnZ.FZpZ n n_is_prime).

Lemma root_squared m e y : prime m -> 2 < m -> m + 1 = 4 * e -> y mod m <> 0 ->
  (y * y) ^ e * (y * y) ^ e mod m = y * y mod m.
Proof.
  intros Prime Large E Y. rewrite Z.pow_mul_l, <- !Z.pow_add_r by lia.
  replace (e + e + (e + e)) with (m - 1 + 2) by lia.
  rewrite Z.pow_add_r, <- Zmult_mod_idemp_l, fermat by (assumption || lia). f_equal. ring.
Qed.

Lemma val_opposite y : y <> 0%F -> val (- y)%F = p - val y.
Proof.
  intros Y. assert (val y <> 0) by (contradict Y; now apply val_eqb, Z.eqb_eq).
  pose proof (val_range p p_large y). symmetry. apply Z.mod_unique_pos with (-1); lia.
Qed.

Lemma parity_opposite y : (p - y) mod 2 = 1 - y mod 2.
Proof. assert (p mod 2 = 1) by now vm_compute. Z.div_mod_to_equations. lia. Qed.

Lemma root_cases e x y : p + 1 = 4 * e -> (y * y = x * x * x + #curve_a * x + #curve_b)%F ->
  let root := (val x * val x * val x + curve_a * val x + curve_b) ^ e mod p in root = val y \/ root = p - val y.
Proof.
  intros E Curve. pose proof (y_nonzero _ _ Curve) as Y.
  assert (Square : (val x * val x * val x + curve_a * val x + curve_b) mod p = val y * val y mod p).
  { apply of_Z_eq. now autorewrite with of_Z. }
  rewrite Zpower_mod, Square, <- Zpower_mod, <- (val_opposite _ Y) by reflexivity.
  assert (Nonzero : val y mod p <> 0) by (contradict Y; rewrite <- (of_Z_val p y); now apply of_Z_eq).
  pose proof (root_squared p e _ p_is_prime p_large E Nonzero) as Root%of_Z_eq. revert Root.
  generalize ((val y * val y) ^ e). intros root Root. autorewrite with of_Z in Root.
  destruct (integral (#root - y)%F (#root - - y)%F) as [Same|Same]; [ring [Root]|left|right].
  all: exact (f_equal val (proj1 (difference_zero _ _) Same)).
Qed.

Lemma decompress_correct a x y : to_point a = Affine x y -> decompress x (y mod 2) = Affine x y.
Proof.
  unfold to_point, decompress. destruct (coordinates a) as [[u v]|] eqn:A; intros [= <- <-].
  assert (E : p + 1 = 4 * ((p + 1) / 4)) by now vm_compute. revert E. generalize ((p + 1) / 4).
  intros e E. destruct (root_cases e _ _ E (equation _ _ _ A)) as [-> | ->].
  - now rewrite Z.eqb_refl.
  - rewrite parity_opposite, (proj2 (Z.eqb_neq _ _)) by lia. f_equal. ring.
Qed.

Lemma opposite_point a x y : to_point a = Affine x y -> to_point (minus a) = Affine x (p - y).
Proof.
  unfold to_point. rewrite minus_coordinates. destruct (coordinates a) as [[u v]|] eqn:A; [|easy].
  rewrite (val_opposite _ (y_nonzero _ _ (equation _ _ _ A))). congruence.
Qed.

(** Since p < 2 n, one bit says what the reduction of x took away. *)
Lemma id_names_point a x y : to_point a = Affine x y ->
  let id := (if x <? n then 0 else 2) + y mod 2 in
  0 <= id < 4 /\ decompress (x mod n + id / 2 * n) (id mod 2) = to_point a.
Proof.
  intros A id. assert (X : 0 <= x < 2 * n).
  { assert (p < 2 * n) by reflexivity. unfold to_point in A.
    destruct (coordinates a) as [[u v]|]; [|easy]. injection A as <- _.
    pose proof (val_range p p_large u). lia. }
  assert (Bits : 0 <= id < 4 /\ id / 2 = (if x <? n then 0 else 1) /\ id mod 2 = y mod 2).
  { subst id. clear. destruct (x <? n); Z.div_mod_to_equations; lia. }
  destruct Bits as (Range & -> & ->). split; [exact Range|].
  rewrite A, <- (decompress_correct _ _ _ A). apply (f_equal (fun x => decompress x (y mod 2))).
  destruct (Z.ltb_spec x n); [rewrite Z.mod_small|rewrite <- (Z.mod_unique_pos x n 1 (x - n))]; lia.
Qed.

(** For any k that solves the signing equation, so for both the nonce and its negation. *)
Lemma recover_correct g d z k s x y : to_point g = G -> 0 < d < n -> 0 < x mod n -> 0 < s < n ->
  to_point (k · g) = Affine x y -> s * k mod n = (z + x mod n * d) mod n ->
  recover z (x mod n) s ((if x <? n then 0 else 2) + y mod 2) = Some (public_key d).
Proof.
  intros Hg D Hr Hs Point Equation. unfold recover, public_key.
  destruct (id_names_point _ _ _ Point) as [[->%Z.leb_le ->%Z.ltb_lt] ->].
  assert (Range : forall x, 0 <= x mod n < n) by (intros; apply Z.mod_pos_bound; reflexivity).
  pose proof (conj Hr (proj2 (Range x))) as Scalar. revert Scalar Equation. generalize (x mod n).
  intros r Scalar Equation. rewrite !(proj2 (is_scalar_iff _)) by assumption.
  rewrite (proj2 (on_curve_iff _)) by (eexists; reflexivity).
  rewrite <- Hg, <- (to_point_multiple s), <- (to_point_multiple d) by lia.
  rewrite <- (to_point_multiple (- z mod n)), <- to_point_plus, <- to_point_multiple by apply Range.
  rewrite <- (multiple_mul s), <- multiple_add, <- multiple_mul, (multiples_congruent _ d).
  - now rewrite (proj1 (finite_point _ (multiple_finite d g D (g_nonzero g Hg)))).
  - apply scalar_nonzero in Scalar. apply of_Z_eq in Equation. apply of_Z_eq.
    rewrite of_Z_mul, (of_Z_inverse n n_is_prime n_large _ Scalar), of_Z_add, Equation.
    rewrite of_Z_mod, of_Z_opp, of_Z_add, of_Z_mul. now field.
Qed.

Lemma signing_equation k e : 0 < k < n -> inverse n k * e mod n * k mod n = e mod n.
Proof.
  intros K%scalar_nonzero. apply of_Z_eq.
  rewrite of_Z_mul, of_Z_mod, of_Z_mul, (of_Z_inverse n n_is_prime n_large _ K). now field.
Qed.

Definition recovers (d z : Z) (signed : option signature) : Prop :=
  match signed with
  | Some (Signature r s id) => recover z r s id = Some (public_key d)
  | None => True
  end.

Theorem signatures_recover d z k : is_scalar d = true -> recovers d z (sign_with_nonce d z k).
Proof.
  intros D%is_scalar_iff. unfold sign_with_nonce. destruct generator as [g Hg]. rewrite <- Hg.
  destruct (is_scalar k) eqn:K; [apply is_scalar_iff in K|exact I].
  rewrite <- to_point_multiple by lia. destruct (to_point (k · g)) as [|x y] eqn:Point; [exact I|].
  assert (Range : forall x, 0 <= x mod n < n) by (intros; apply Z.mod_pos_bound; reflexivity).
  generalize (Range (inverse n k * (z + x mod n * d))) (signing_equation k (z + x mod n * d) K).
  generalize (inverse n k * (z + x mod n * d) mod n). intros s Hs Equation. specialize (Range x).
  destruct (Z.eqb_spec (x mod n) 0) as [|Hr], (Z.eqb_spec s 0) as [|Nonzero]; try exact I.
  destruct (negb low_s || (s <=? n / 2)); cbv [orb recovers].
  - apply (recover_correct g d z k); assumption || lia.
  - rewrite <- parity_opposite. apply (recover_correct g d z (- k)); try (assumption || lia).
    + rewrite multiple_opp. now apply opposite_point.
    + rewrite <- Equation, <- (Z_mod_plus_full (s * k) (- k)). f_equal. ring.
Qed.

Lemma sign_recovers d z extra : is_scalar d = true -> recovers d z (sign d z extra).
Proof. unfold sign. generalize (candidate false d z extra). intros k. apply signatures_recover. Qed.

(** In the specification of BIP-340: what lifting an x gives, and that signatures verify. *)
From Coq Require Import Bool Lia ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.PrimeField Curve.Recovering Curve.Schemes.
From K1 Require Import Spec.Chosen.Bip340 Spec.Curve Spec.Ecdsa Spec.Numbers Spec.Recovery.
Local Open Scope Z_scope.

Lemma seven x : x * x * x + 7 = x * x * x + curve_a * x + curve_b.
Proof. unfold curve_a, curve_b. ring. Qed.

Lemma even_is_parity y : Z.even y = (y mod 2 =? 0).
Proof. rewrite Zmod_even. now destruct (Z.even y). Qed.

Lemma opposite_square y : (p - y) * (p - y) mod p = y * y mod p.
Proof. rewrite <- (Z_mod_plus_full (y * y) (p - 2 * y)). f_equal. ring. Qed.

Lemma point_in_range a x y : to_point a = Affine x y ->
  0 <= x < p /\ 0 <= y < p /\ y * y mod p = (x * x * x + 7) mod p.
Proof.
  intros A. pose proof (proj2 (on_curve_iff _) (ex_intro _ a A)) as On. cbv [on_curve] in On. rewrite seven. lia.
Qed.

Lemma lift_even a x y : to_point a = Affine x y -> Z.even y = true -> lift_x x = Some (Affine x y).
Proof.
  intros A Even. destruct (point_in_range _ _ _ A) as ([_ Small%Z.ltb_lt] & _ & Square).
  generalize (decompress_correct _ _ _ A). unfold lift_x, decompress. generalize ((p + 1) / 4). intros e. cbv zeta.
  rewrite <- seven, <- Zpow_facts.Zpower_mod, Small by reflexivity. generalize ((x * x * x + 7) ^ e mod p). intros root.
  rewrite even_is_parity in Even |- *. apply Z.eqb_eq in Even as ->. rewrite <- Square.
  intros E%(f_equal (fun P => match P with Affine _ y => y | Infinity => 0 end)). rewrite <- E.
  destruct (root mod 2 =? 0); now rewrite ?opposite_square, Z.eqb_refl.
Qed.

Lemma even_point g k even x : to_point g = G -> with_even_y k = Some (even, x) ->
  exists y, to_point (even · g) = Affine x y /\ Z.even y = true.
Proof.
  intros Hg. unfold with_even_y. destruct (is_scalar k) eqn:K; [apply is_scalar_iff in K|discriminate].
  rewrite <- Hg, <- to_point_multiple by lia. destruct (to_point (k · g)) as [|u v] eqn:Point; [discriminate|].
  intros E%(f_equal (fun o => match o with Some both => both | None => (0, 0) end)). apply pair_equal_spec in E as [<- <-].
  destruct (Z.even v) eqn:Even; [now exists v|]. exists (p - v). split.
  - rewrite (multiples_congruent _ (- k)), multiple_opp; [now apply opposite_point|].
    rewrite <- (Z_mod_plus_full (- k) 1). f_equal. ring.
  - now rewrite Z.even_sub, Even.
Qed.

Lemma even_verifies secret d public_x nonce k r message :
  with_even_y secret = Some (d, public_x) -> with_even_y nonce = Some (k, r) ->
  schnorr_verify public_x message r ((k + challenge r public_x message * d) mod n) = true.
Proof.
  destruct generator as [g Hg]. intros (y & Public & Even)%(even_point g _ _ _ Hg) (v & Point & EvenV)%(even_point g _ _ _ Hg).
  unfold schnorr_verify. rewrite (lift_even _ _ _ Public Even). generalize (challenge r public_x message). intros e.
  assert (Range : forall x, 0 <= x mod n < n) by (intros; apply Z.mod_pos_bound; reflexivity).
  rewrite <- Public, <- Hg, <- !to_point_multiple, <- to_point_plus by apply Range.
  rewrite !(multiple_mod n), <- multiple_mul, <- multiple_add by apply order_divides_n.
  replace (k + e * d + - e * d) with k by ring. rewrite Point, EvenV.
  destruct (point_in_range _ _ _ Point) as [? _]. specialize (Range (k + e * d)). lia.
Qed.

Theorem schnorr_verifies secret message aux r s : schnorr_sign secret message aux = Some (r, s) ->
  exists d public_x, with_even_y secret = Some (d, public_x) /\ schnorr_verify public_x message r s = true.
Proof.
  unfold schnorr_sign. destruct (with_even_y secret) as [[d public_x]|] eqn:Key; [|discriminate].
  generalize (schnorr_nonce d public_x message aux). intros nonce.
  destruct (with_even_y nonce) as [[k x]|] eqn:Nonce; [|discriminate].
  intros E%(f_equal (fun o => match o with Some both => both | None => (0, 0) end)). apply pair_equal_spec in E as [<- <-].
  exists d, public_x. exact (conj eq_refl (even_verifies _ _ _ _ _ _ message Key Nonce)).
Qed.

(** So whoever has the parent's public key can derive the child's. *)
Theorem tweak_is_public (x_only : bool) secret tweak child : 0 <= tweak -> tweaked x_only secret tweak = Some child ->
  is_scalar child = true /\ exists x y, public_key secret = Affine x y /\ exists P,
    (if x_only then lift_x x = Some P else P = Affine x y) /\ public_key child = add P (times tweak G).
Proof.
  intros Tweak. unfold tweaked, public_key. destruct generator as [g Hg].
  destruct (with_even_y secret) as [[even x]|] eqn:Key; [|discriminate]. cbv zeta.
  destruct (_ && _) eqn:Fine; [|discriminate]. apply andb_prop in Fine as [_ Scalar].
  intros E%(f_equal (fun o => match o with Some d => d | None => 0 end)). rewrite <- E. split; [exact Scalar|]. clear E Scalar.
  destruct (even_point _ _ _ _ Hg Key) as (v & Even & IsEven). unfold with_even_y in Key.
  destruct (is_scalar secret) eqn:K; [apply is_scalar_iff in K|discriminate].
  destruct (times secret G) as [|u y] eqn:Point; [discriminate|].
  apply (f_equal (fun o => match o with Some (_, x) => x | None => 0 end)) in Key. subst u.
  exists x, y. split; [reflexivity|]. exists (to_point ((if x_only then even else secret) · g)). split.
  - destruct x_only; [rewrite Even; exact (lift_even _ _ _ Even IsEven)|now rewrite to_point_multiple, Hg by lia].
  - rewrite <- Hg, <- !to_point_multiple, <- to_point_plus by (assumption || now apply Z.mod_pos_bound).
    now rewrite (multiple_mod n), multiple_add by apply order_divides_n.
Qed.

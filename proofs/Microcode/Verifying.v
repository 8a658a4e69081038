(** The verifying commands, which compare x with r, and with r + n, without an inversion modulo p. *)
From Coq Require Import Bool Lia List ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.PrimeField Curve.Scaled Curve.Schemes.
From K1 Require Import Microcode.Comb Microcode.Keys Microcode.Operations Microcode.Sums Microcode.Residues Microcode.Schedule.
From K1 Require Import Microcode.Table Chosen.Windows Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context (B : builder).

  Definition over_s (name : Z) : term :=
    montgomery_product (to_montgomery (reduce true (input name))) (inverted true (reduce true (input SIGNATURE_S))).

  Definition has_x (P : projective) (candidate : term) : term := equal (X P) (candidate * constant x_shrink * W P)%term.

  Definition matches (P : projective) (r : term) : term :=
    both (less (constant 0) (W P)) (either (has_x P r) (both (less r (constant (p - n))) (has_x P (r + constant n)%term))).

  Definition verified : term :=
    let total := summed_soon (of_points (windows (peer_or_G B) (over_s SIGNATURE_R)) (comb verifying_column (over_s DIGEST))) in
    let so_far := demand NOT_VALID (demand BAD_POINT (constant 0) (peer_is_valid B))
                         (both (in_range B (input SIGNATURE_R)) (in_range B (input SIGNATURE_S))) in
    demand NOT_VALID so_far (matches total (reduce true (input SIGNATURE_R))).

  Definition verify_program (strict : bool) : report B :=
    Report (if strict then demand NOT_VALID verified (less (input SIGNATURE_S) (constant (n / 2 + 1))) else verified) [].
End Reference.

Section Correct.
  Context (x : operands) {B m} {V : faithful B m x} (Table : table_correct (table m)).

  Lemma over_s_value name : is_scalar (x SIGNATURE_S) = true -> value (over_s B name) = x name * inverse n (x SIGNATURE_S) mod n.
  Proof.
    intros S%is_scalar_iff. destruct (inverted_value true _ _ (reduce_value true (input SIGNATURE_S))) as (i & I & Inverse).
    unfold over_s. rewrite (montgomery_value _ _ _ _ (to_montgomery_value _ _ (reduce_value true _)) I).
    cbn [modulus] in *. rewrite !input_value in *. rewrite <- Inverse, Zmult_mod_idemp_r by (rewrite Z.mod_small; lia).
    now rewrite (Z.mul_comm _ i), radix_cancels, Z.mul_comm.
  Qed.

  Lemma has_x_mask P a Px Py candidate c : stands P a -> to_point a = Affine Px Py -> value candidate = c mod p ->
    value (has_x B P candidate) = mask (Px =? c mod p).
  Proof.
    intros (px & py & pz & (Hx & _ & Hz) & A%scaled_point) Point Candidate. rewrite Point in A. destruct A as (Finite & -> & _).
    unfold has_x. rewrite equal_mask, Hx. apply f_equal, eq_true_iff_eq. change (c mod p) with (val #c) in *.
    rewrite (holds_product _ _ _ _ (holds_product _ _ _ _ Candidate (holds_constant x_shrink eq_refl)) Hz), !val_eqb.
    split; [intros ->|intros <-]; now field [x_undone].
  Qed.

  Lemma matches_mask P a tr r : stands P a -> value tr = r -> 0 <= r < n ->
    value (matches B P tr) = mask match to_point a with Infinity => false | Affine Px _ => Px mod n =? r end.
  Proof.
    intros Stands Hr Range. assert (Moduli : n < p < 2 * n) by easy. pose proof Stands as (px & py & pz & _ & A%scaled_point).
    unfold matches. rewrite (masked_value _ _ _ (finite_mask _ _ Stands)).
    destruct (to_point a) as [|Px Py] eqn:Point; [reflexivity|]. destruct A as (_ & Ex & _).
    assert (Small : 0 <= Px < p) by (rewrite Ex; apply (val_range p p_large)). clear Ex.
    assert (Residue : value tr = r mod p) by (rewrite Z.mod_small; lia).
    erewrite either_mask; [|exact (has_x_mask _ _ _ _ _ _ Stands Point Residue)|apply both_mask; [apply less_value|]].
    2: exact (has_x_mask _ _ _ _ _ _ Stands Point (add_value false _ _ _ _ Residue (constant_residue false n ltac:(easy)))).
    rewrite constant_value, Hr by easy. apply f_equal. clear - Range Small. unfold p, n in *. Z.div_mod_to_equations. lia.
  Qed.

  Opaque comb windows summed_soon of_points over_s matches.

  Lemma verified_value :
    value (verified B) = if verify (peer x) (x DIGEST) (x SIGNATURE_R) (x SIGNATURE_S) then 0
                         else if is_public_key (peer x) then NOT_VALID else BAD_POINT.
  Proof.
    unfold verified, verify. cbv zeta. rewrite 2 demand_value, (first_demand x BAD_POINT _ _ ltac:(easy) (peer_mask x)) by easy.
    rewrite (both_mask _ _ _ _ (in_range_mask x _) (in_range_mask x _)), !input_value. pose proof (peer_correct x) as Peer.
    destruct (is_public_key _); [|reflexivity]. destruct (Peer eq_refl) as (a & <- & Base).
    destruct (is_scalar (x SIGNATURE_R)) eqn:Hr; [|reflexivity]. destruct (is_scalar (x SIGNATURE_S)) eqn:Hs; [|reflexivity].
    apply is_scalar_iff in Hr. destruct generator as [g Hg].
    rewrite <- Hg, <- !to_point_multiple, <- to_point_plus, plus_comm by now apply Z.mod_pos_bound.
    rewrite !(multiple_mod n) by apply order_divides_n. erewrite (matches_mask _ _ _ (x SIGNATURE_R)); [apply require_mask|..].
    - apply summed_soon_correct, points_correct; [apply windows_correct|apply comb_correct]; auto using over_s_value, verifying_column_is_known.
    - rewrite reduce_value, input_value. apply Z.mod_small. cbn [modulus]. lia.
    - lia.
  Qed.

  Theorem verify_correct (strict : bool) :
    describes (verify_program B strict)
      (verdict (peer x) (verify (peer x) (x DIGEST) (x SIGNATURE_R) (x SIGNATURE_S) && (negb strict || (x SIGNATURE_S <=? n / 2)))).
  Proof.
    enough (Status : forall valid, valid = verify (peer x) (x DIGEST) (x SIGNATURE_R) (x SIGNATURE_S) && (negb strict || (x SIGNATURE_S <=? n / 2)) ->
              value (status (verify_program B strict)) = if valid then 0 else if is_public_key (peer x) then NOT_VALID else BAD_POINT).
    { specialize (Status _ eq_refl). destruct (_ && _); [split; [|reflexivity]|]; exact Status. }
    intros ? ->. assert (Key : verify (peer x) (x DIGEST) (x SIGNATURE_R) (x SIGNATURE_S) = true -> is_public_key (peer x) = true)
      by (unfold verify; now destruct (is_public_key _)).
    cbv [verify_program status]. destruct strict; rewrite ?demand_value, verified_value, ?less_value, ?input_value, ?constant_value by now vm_compute.
    2: now rewrite andb_true_r.
    replace (_ <? _) with (x SIGNATURE_S <=? n / 2) by lia.
    destruct (verify _ _ _ _); [rewrite Key by reflexivity; apply require_mask|now destruct (is_public_key _)].
  Qed.
End Correct.

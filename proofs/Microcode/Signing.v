(** The signing commands: s = z / k + r (d / k), then the low s if the curve has that rule, and the recovery id. *)
From Coq Require Import Bool Field Lia List ZArith ZifyBool.
From K1 Require Import Curve.Group Curve.Multiples Curve.Order Curve.PrimeField Curve.Schemes.
From K1 Require Import Microcode.Comb Microcode.Keys Microcode.Nonce Microcode.Operations Microcode.Sums Microcode.Residues.
From K1 Require Import Microcode.Schedule Microcode.Table Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers Spec.Sha256.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context (B : builder).

  Definition raw_s (d z k r : term) : term :=
    let k_inverse := to_montgomery (inverted true k) in
    add_mod true (montgomery_product z k_inverse) (montgomery_product r (montgomery_product (to_montgomery d) k_inverse)).

  Definition released (low : bool) (so_far x y r s : term) : report B :=
    let is_high := less (constant (n / 2)) s in
    Report (demand BAD_NONCE so_far (both (less (constant 0) r) (less (constant 0) s)))
           [r; if low then choose is_high (sub_mod true (constant 0) s) s else s;
            xor (both (if low then xor y is_high else y) (constant 1)) (both (invert (less x (constant n))) (constant 2))].

  Definition signed_with (d z k : term) : report B :=
    let point := normalised (comb column_by_pairs (reduce true k)) in
    let r := reduce true (fst point) in
    released low_s (demand BAD_NONCE (constant 0) (in_range B k)) (fst point) (snd point) r (raw_s d z (reduce true k) r).

  Definition sign_program (second with_entropy : bool) : report B :=
    let d := input SLOT_KEY in
    let z := reduce true (input DIGEST) in
    signed_with d z (nonce second d z (if with_entropy then Some (input ENTROPY) else None)).
End Reference.

Lemma radix_undone : GZnZ.mul n (of_Z n R) (of_Z n (R_inverse n)) = GZnZ.one n.
Proof. rewrite <- of_Z_mul. apply of_Z_eq. now vm_compute. Qed.

Lemma parity_flipped y (flip : bool) : Z.land (Z.lxor y (mask flip)) 1 = if flip then 1 - y mod 2 else y mod 2.
Proof. rewrite (Z.land_ones _ 1) by easy. rewrite <- !Z.bit0_mod, Z.lxor_spec. now destruct flip, (Z.testbit y 0). Qed.

Lemma either_candidate (second : bool) d z extra :
  (if second then sign_again else sign) d z extra = sign_with_nonce d z (candidate second d z extra).
Proof. destruct second; cbv beta iota delta [sign sign_again]; reflexivity. Qed.

Section Correct.
  Context (x : operands) {B m} {V : faithful B m x} (Table : table_correct (table m)).

  Lemma raw_s_value td tz tk tr d z k r :
    value td = d mod n -> value tz = z mod n -> value tk = k mod n -> value tr = r mod n -> k mod n <> 0 ->
    value (raw_s B td tz tk tr) = inverse n k * (z + r * d) mod n.
  Proof.
    intros D%to_montgomery_value Z (i & I%to_montgomery_value & Inverse)%(inverted_value true) Hr Nonzero. unfold raw_s.
    rewrite (add_value true _ _ _ _ (montgomery_value _ _ _ _ Z I) (montgomery_value _ _ _ _ Hr (montgomery_value _ _ _ _ D I))).
    cbn [modulus] in *. rewrite <- (Inverse Nonzero). apply of_Z_eq. pose proof radix_undone as Undone. revert Undone.
    generalize R (R_inverse n). intros ? ? Undone. repeat rewrite ?of_Z_add, ?of_Z_mul, ?of_Z_mod. ring [Undone].
  Qed.

  Lemma released_correct (low : bool) so_far tx ty tr ts : value so_far = 0 -> 0 <= value ts < n ->
    let overflow := if value tx <? n then 0 else 2 in
    describes (released B low so_far tx ty tr ts) (signature_answer (
      if (value tr =? 0) || (value ts =? 0) then None
      else if negb low || (value ts <=? n / 2) then Some (Signature (value tr) (value ts) (overflow + value ty mod 2))
      else Some (Signature (value tr) (n - value ts) (overflow + (1 - value ty mod 2))))).
  Proof.
    intros Fine S overflow. pose proof (value_fits tr) as Hr.
    assert (Status : value (status (released B low so_far tx ty tr ts)) = if (value tr =? 0) || (value ts =? 0) then BAD_NONCE else 0).
    { cbv [released status]. rewrite demand_value, Fine, (both_mask _ _ _ _ (less_value _ _) (less_value _ _)), require_mask, constant_value by easy.
      destruct (_ && _) eqn:?, (_ || _) eqn:?; reflexivity || lia. }
    destruct (_ || _) eqn:Nonzero; [exact Status|].
    destruct low.
    2:{ split; [exact Status|]. cbv [released results map]. rewrite xor_value, (masked_value _ _ _ (invert_mask _ _ (less_value _ _))).
        rewrite both_value, !constant_value, (Z.land_ones _ 1) by easy. do 2 apply f_equal. apply (f_equal2 cons); [|reflexivity].
        subst overflow. change (2 ^ 1) with 2. rewrite Zmod_odd. now destruct (_ <? n), (Z.odd _). }
    assert (Results : map value (results (released B true so_far tx ty tr ts))
      = [value tr; if n / 2 <? value ts then n - value ts else value ts;
         overflow + if n / 2 <? value ts then 1 - value ty mod 2 else value ty mod 2]).
    { cbv [released results map]. rewrite (choose_value _ _ _ _ (less_value _ _)), xor_value, (masked_value _ _ _ (invert_mask _ _ (less_value _ _))).
      rewrite both_value, xor_value, less_value, (sub_value true _ ts 0 (value ts)), !constant_value, parity_flipped;
        [|(symmetry; apply Z.mod_small, S) || (apply constant_residue || idtac; now vm_compute)..].
      replace ((0 - value ts) mod modulus true) with (n - value ts) by (apply Z.mod_unique_pos with (-1); cbn [modulus]; lia).
      do 2 apply f_equal. apply (f_equal2 cons); [|reflexivity]. subst overflow. rewrite Zmod_odd.
      now destruct (n / 2 <? _), (_ <? n), (Z.odd _). }
    rewrite Z.ltb_antisym in Results. destruct (_ <=? _); exact (conj Status Results).
  Qed.

  Opaque comb normalised raw_s nonce.

  Lemma signed_with_correct td tz k z : value td = value td mod n -> value tz = z mod n ->
    describes (signed_with B td tz k) (signature_answer (sign_with_nonce (value td) z (value k))).
  Proof.
    intros D Z. pose proof (first_demand x BAD_NONCE _ _ ltac:(easy) (in_range_mask x k)) as Status.
    unfold sign_with_nonce, signed_with. destruct (is_scalar (value k)) eqn:K.
    2:{ cbv [signature_answer describes released status]. now rewrite demand_value, Status. }
    apply is_scalar_iff in K. destruct generator as [g Hg].
    destruct (finite_point _ (multiple_finite _ g K (g_nonzero g Hg))) as (_ & Rx & Ry & Point).
    rewrite <- Hg, <- to_point_multiple, Point by lia.
    destruct (normalised_correct _ _ _ _ (comb_correct Table _ _ _ g (or_introl eq_refl) Hg (reduce_value true k)) Point) as [<- <-].
    generalize (normalised (comb column_by_pairs (reduce true k))). intros point. cbv zeta.
    pose proof (reduce_value true (fst point)) as Hr. cbn [modulus] in Hr. rewrite <- Hr.
    assert (S : value (raw_s B td tz (reduce true k) (reduce true (fst point)))
                = inverse n (value k) * (z + value (reduce true (fst point)) * value td) mod n).
    { apply raw_s_value; [assumption..|apply (reduce_value true)|now rewrite Hr, Zmod_mod|rewrite Z.mod_small; lia]. }
    rewrite <- S. apply released_correct; [exact Status|]. rewrite S. now apply Z.mod_pos_bound.
  Qed.

  Theorem sign_correct (second with_entropy : bool) : is_scalar (x SLOT_KEY) = true ->
    describes (sign_program B second with_entropy)
              (signature_answer ((if second then sign_again else sign) (x SLOT_KEY) (x DIGEST) (if with_entropy then digits 8 32 (x ENTROPY) else []))).
  Proof.
    intros Key%(key_residue x). pose proof (reduce_value true (input DIGEST)) as Digest. rewrite input_value in Digest.
    pose proof (nonce_correct second (input SLOT_KEY) _ (if with_entropy then Some (input ENTROPY) else None) _ Digest) as Nonce.
    assert (Extra : extra (if with_entropy then Some (input ENTROPY) else None) = if with_entropy then digits 8 32 (x ENTROPY) else []).
    { destruct with_entropy; [exact (f_equal (digits 8 32) (input_value _))|reflexivity]. }
    rewrite <- Extra. rewrite <- (input_value SLOT_KEY) in Key |- *. rewrite either_candidate. revert Nonce.
    generalize (candidate second (value (input SLOT_KEY)) (x DIGEST) (extra (if with_entropy then Some (input ENTROPY) else None))).
    intros ? <-. exact (signed_with_correct _ _ _ _ Key Digest).
  Qed.
End Correct.

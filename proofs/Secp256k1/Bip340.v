(** The commands for Schnorr signatures and tweaks, as bluespec/microcode/bip340.py has them. *)
From Coq Require Import Bool Lia List ZArith ZifyBool.
From K1 Require Import Chosen.Lifting Chosen.Schnorr Chosen.Tagged Chosen.Windows.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.PrimeField Curve.Scaled Curve.Schemes.
From K1 Require Import Microcode.Comb Microcode.Doubts Microcode.Hashing Microcode.Keys Microcode.Operations Microcode.Residues.
From K1 Require Import Microcode.Schedule Microcode.Sums Microcode.Table.
From K1 Require Import Spec.Chosen.Bip340 Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context (B : builder).

  Definition evened (k : term) : term * term :=
    let point := normalised (comb column_by_pairs k) in
    (choose (is_even (snd point)) k (sub_mod true (constant 0) k), fst point).

  Definition signed_by_nonce (d public_x k : term) : report B :=
    let nonce := evened k in
    let product := montgomery_product (challenge_of (snd nonce) public_x (input DIGEST)) (to_montgomery d) in
    Report (demand BAD_NONCE (constant 0) (less (constant 0) k)) [snd nonce; add_mod true (fst nonce) product; constant 0].

  Definition schnorr_program : report B :=
    let key := evened (input SLOT_KEY) in
    signed_by_nonce (fst key) (snd key) (nonce_of (fst key) (snd key) (input DIGEST) (input ENTROPY)).

  Definition schnorr_doubt : term :=
    let key := evened (input SLOT_KEY) in
    xor (key_doubt B) (point_doubt B (nonce_of (fst key) (snd key) (input DIGEST) (input ENTROPY))).

  Definition is_even_at (P : projective) (r : term) : term :=
    let point := normalised P in both (less (constant 0) (W P)) (both (is_even (snd point)) (equal (fst point) r)).

  Definition schnorr_verify_program : report B :=
    let '(public_x, r, s) := (input POINT_X, input SIGNATURE_R, input SIGNATURE_S) in
    let minus_e := sub_mod true (constant 0) (challenge_of r public_x (input DIGEST)) in
    let total := summed_soon (of_points (windows (lifted public_x) minus_e) (comb column_by_pairs (reduce true s))) in
    let so_far := demand NOT_VALID (demand BAD_POINT (constant 0) (lifts public_x)) (less s (constant n)) in
    Report (demand NOT_VALID so_far (is_even_at total r)) [].

  Definition tweak_program (x_only : bool) : report B :=
    let child := add_mod true (if x_only then fst (evened (input SLOT_KEY)) else input SLOT_KEY) (reduce true (input DIGEST)) in
    Report (demand BAD_KEY (constant 0) (both (less (input DIGEST) (constant n)) (less (constant 0) child))) [child].
End Reference.

Section Correct.
  Context (x : operands) {B m} {V : faithful B m x} (Table : table_correct (table m)).

  Opaque comb windows normalised summed_soon of_points challenge_of nonce_of lifted lifts challenge schnorr_nonce.

  Lemma evened_correct k : is_scalar (value k) = true ->
    with_even_y (value k) = Some (value (fst (evened B k)), value (snd (evened B k)))
    /\ value (fst (evened B k)) = value (fst (evened B k)) mod n.
  Proof.
    intros Scalar. unfold with_even_y, evened. rewrite Scalar. apply is_scalar_iff in Scalar. destruct generator as [g Hg].
    assert (K : value k = value k mod n) by (rewrite Z.mod_small; lia).
    destruct (finite_point _ (multiple_finite _ g Scalar (g_nonzero g Hg))) as (_ & Px & Py & Point).
    rewrite <- Hg, <- to_point_multiple, Point by lia.
    destruct (normalised_correct _ _ _ _ (comb_correct Table _ _ _ g (or_introl eq_refl) Hg K) Point) as [<- <-].
    generalize (normalised (comb column_by_pairs k)). intros [u v]. cbv beta iota zeta delta [fst snd].
    rewrite (choose_value _ _ _ _ (is_even_mask x v)), (sub_value true _ _ 0 _ (constant_residue true 0 ltac:(easy)) K).
    replace ((0 - value k) mod modulus true) with (n - value k) by (apply Z.mod_unique_pos with (-1); cbn [modulus]; lia).
    split; [reflexivity|]. destruct (Z.even _); rewrite Z.mod_small; lia.
  Qed.

  Opaque evened.

  Lemma signed_by_nonce_correct d public_x k : value d = value d mod n -> value k < n ->
    describes (signed_by_nonce B d public_x k) (schnorr_answer
      match with_even_y (value k) with
      | Some (k, r) => Some (r, (k + challenge r (value public_x) (bytes (x DIGEST)) * value d) mod n)
      | None => None
      end).
  Proof.
    intros D Small. pose proof (first_demand x BAD_NONCE _ _ ltac:(easy) (less_value (constant 0) k)) as Status.
    rewrite constant_value in Status by easy. replace (0 <? value k) with (is_scalar (value k)) in Status by (unfold is_scalar; lia).
    pose proof (evened_correct k) as Nonce. destruct (is_scalar (value k)) eqn:K; [|unfold with_even_y; now rewrite K].
    destruct (Nonce eq_refl) as [-> Reduced]. split; [exact Status|]. cbv [signed_by_nonce results map].
    rewrite (constant_value 0) by easy. apply f_equal, (f_equal2 cons); [|reflexivity].
    generalize (challenge_correct (snd (evened B k)) public_x (input DIGEST)). rewrite input_value. intros <-.
    apply (add_value true _ _ _ _ Reduced).
    apply plain_product; [apply challenge_is_reduced|exact D].
  Qed.

  Theorem schnorr_correct : is_scalar (x SLOT_KEY) = true ->
    describes (schnorr_program B) (schnorr_answer (schnorr_sign (x SLOT_KEY) (bytes (x DIGEST)) (bytes (x ENTROPY)))).
  Proof.
    rewrite <- (input_value SLOT_KEY). intros [Key Reduced]%evened_correct. unfold schnorr_sign, schnorr_program. rewrite Key.
    revert Reduced. generalize (evened B (input SLOT_KEY)). intros [d public_x] Reduced. cbv beta iota zeta delta [fst snd] in *.
    pose proof (nonce_of_correct d public_x (input DIGEST) (input ENTROPY)) as Nonce. rewrite !input_value in Nonce.
    rewrite <- Nonce. apply signed_by_nonce_correct; [exact Reduced|apply nonce_is_reduced].
  Qed.

  Lemma is_even_at_mask P a r : stands P a ->
    value (is_even_at B P r) = mask match to_point a with Affine u v => Z.even v && (u =? value r) | Infinity => false end.
  Proof.
    intros Stands. unfold is_even_at. cbv zeta. rewrite (masked_value _ _ _ (finite_mask _ _ Stands)).
    destruct (to_point a) as [|u v] eqn:Point; [reflexivity|]. destruct (normalised_correct _ _ _ _ Stands Point) as [<- <-].
    apply both_mask; [apply (is_even_mask x)|apply equal_mask].
  Qed.

  Theorem schnorr_verify_correct : describes (schnorr_verify_program B)
    (schnorr_verdict (x POINT_X) (schnorr_verify (x POINT_X) (bytes (x DIGEST)) (x SIGNATURE_R) (x SIGNATURE_S))).
  Proof.
    enough (Status : value (status (schnorr_verify_program B))
              = if schnorr_verify (x POINT_X) (bytes (x DIGEST)) (x SIGNATURE_R) (x SIGNATURE_S) then 0
                else if lift_x (x POINT_X) then NOT_VALID else BAD_POINT).
    { destruct (schnorr_verify _ _ _ _); [split; [|reflexivity]|]; exact Status. }
    destruct (lifted_correct x (input POINT_X)) as [Lifts Lifted]. cbv beta iota zeta delta [schnorr_verify_program status].
    rewrite 2 demand_value, (first_demand x BAD_POINT _ _ ltac:(easy) Lifts), less_value, (constant_value n), !input_value by easy.
    rewrite input_value in Lifted. unfold schnorr_verify. clear Lifts. revert Lifted. generalize (lift_x (x POINT_X)).
    intros [P|] Lifted; [|reflexivity]. destruct (Lifted _ eq_refl) as (a & <- & Base). rewrite require_mask.
    destruct (x SIGNATURE_S <? n); [|now rewrite andb_false_r]. destruct generator as [g Hg].
    generalize (challenge_correct (input SIGNATURE_R) (input POINT_X) (input DIGEST)). rewrite !input_value. intros <-.
    generalize (challenge_is_reduced (input SIGNATURE_R) (input POINT_X) (input DIGEST)).
    generalize (challenge_of (input SIGNATURE_R) (input POINT_X) (input DIGEST)). intros e Reduced. clear Lifted.
    pose proof (proj1 (inputs_fit SIGNATURE_S)) as S. pose proof (proj1 (Z.mod_pos_bound (- value e) n eq_refl)) as E.
    rewrite <- Hg, <- (to_point_multiple _ g S), <- (to_point_multiple _ a E), <- to_point_plus, plus_comm.
    rewrite (multiple_mod n _ _ (order_divides_n a)). erewrite is_even_at_mask.
    2:{ apply summed_soon_correct, points_correct.
        - exact (windows_correct _ _ _ _ Base (sub_value true _ _ 0 _ (constant_residue true 0 ltac:(clear; easy)) Reduced)).
        - exact (comb_correct Table _ _ _ g (or_introl eq_refl) Hg (reduce_value true _)). }
    rewrite require_mask, !input_value, Z.sub_0_l.
    destruct (to_point (_ ⊕ _)) as [|u v] eqn:Point; [now rewrite andb_false_r|].
    destruct (point_in_range _ _ _ Point) as [Small _]. apply (f_equal (fun b : bool => if b then 0 else NOT_VALID)).
    clear - Small. destruct (Z.even v); lia.
  Qed.

  Theorem tweak_correct (x_only : bool) : is_scalar (x SLOT_KEY) = true ->
    describes (tweak_program B x_only) (key_answer (tweaked x_only (x SLOT_KEY) (x DIGEST))).
  Proof.
    intros Scalar. pose proof (key_residue x Scalar) as Plain. rewrite <- (input_value SLOT_KEY) in Scalar, Plain |- *.
    destruct (evened_correct _ Scalar) as [Key Reduced]. unfold tweaked, tweak_program. rewrite Key. cbv zeta.
    set (child := add_mod _ _ _). set (sum := (_ + x DIGEST) mod n).
    assert (Child : value child = sum).
    { apply (add_value true); [now destruct x_only|]. now rewrite reduce_value, input_value. }
    assert (Range : 0 <= sum < n) by now apply Z.mod_pos_bound. clearbody child sum. subst sum.
    pose proof (first_demand x BAD_KEY _ _ ltac:(easy)
                  (both_mask _ _ _ _ (less_value (input DIGEST) (constant n)) (less_value (constant 0) child))) as Status.
    rewrite input_value, !constant_value in Status by easy.
    replace (is_scalar (value child)) with (0 <? value child) by (unfold is_scalar; clear - Range; lia).
    destruct (_ && _); [split; [|reflexivity]|]; exact Status.
  Qed.
End Correct.

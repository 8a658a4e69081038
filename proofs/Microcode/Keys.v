(** The commands that check a key, give its public key, and exchange a secret; and the wipe. *)
From Coq Require Import Bool Lia List ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.PrimeField Curve.Scaled Curve.Schemes.
From K1 Require Import Microcode.Comb Microcode.Operations Microcode.Sums Microcode.Schedule Microcode.Table Chosen.Windows.
From K1 Require Import Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context (B : builder).

  Definition in_range (k : term) : term := both (less (constant 0) k) (less k (constant n)).

  Definition right_side (x : term) : term :=
    ((if curve_a =? 0 then x * x else x * x + constant (curve_a mod p)) * x + constant curve_b)%term.

  Definition peer_is_valid : term :=
    let x := input POINT_X in let y := input POINT_Y in
    both (both (less x (constant p)) (less y (constant p))) (equal (y * y) (right_side x))%term.

  (** A bad point gives way to G. *)
  Definition peer_or_G : affine :=
    let scaled name shrink of_G := choose peer_is_valid (input name * constant shrink)%term (constant (of_G * shrink mod p)) in
    (scaled POINT_X x_shrink G_x, scaled POINT_Y y_shrink G_y).

  Definition wipe_program : report B := Report (constant 0) [].

  Definition load_key_program : report B := Report (demand BAD_KEY (constant 0) (in_range (input KEY))) [].

  Definition public_key_program : report B :=
    let Q := normalised (comb column_by_pairs (input SLOT_KEY)) in Report (constant 0) [fst Q; snd Q].

  Definition exchange_program : report B :=
    Report (demand BAD_POINT (constant 0) peer_is_valid) [fst (normalised (windows peer_or_G (input SLOT_KEY)))].
End Reference.

Lemma public_key_finite d : is_scalar d = true -> exists Qx Qy, public_key d = Affine Qx Qy.
Proof.
  intros Range%is_scalar_iff. destruct generator as [g Hg]. unfold public_key. rewrite <- Hg, <- to_point_multiple by lia.
  apply finite_point, multiple_finite, g_nonzero; assumption.
Qed.

Section Correct.
  Context (x : operands) {B m} {V : faithful B m x}.

  Lemma in_range_mask k : value (in_range B k) = mask (is_scalar (value k)).
  Proof. apply both_mask; now rewrite less_value, constant_value. Qed.

  Lemma first_demand code condition holds : fits code -> value condition = mask holds ->
    value (demand code (constant 0) condition) = if holds then 0 else code.
  Proof. intros Code Mask. now rewrite demand_value, constant_value, Mask, require_mask. Qed.

  Lemma right_side_value t : value (right_side B t) = (value t * value t * value t + curve_a * value t + curve_b) mod p.
  Proof.
    assert (Square : value (if curve_a =? 0 then t * t else t * t + constant (curve_a mod p))%term = (value t * value t + curve_a) mod p).
    { destruct (Z.eqb_spec curve_a 0) as [Zero|_]; [now rewrite Zero, Z.add_0_r, mul_value|].
      apply (add_value false _ _ _ _ (mul_value _ _)), constant_value. now vm_compute. }
    unfold right_side. rewrite <- Z.mul_add_distr_r. apply (add_value false); [|now apply constant_residue].
    now rewrite mul_value, Square, Zmult_mod_idemp_l.
  Qed.

  Lemma peer_mask : value (peer_is_valid B) = mask (is_public_key (peer x)).
  Proof.
    unfold peer_is_valid. erewrite both_mask; [|apply both_mask; apply less_value|apply equal_mask].
    rewrite right_side_value, mul_value, !input_value, !constant_value by easy. apply f_equal.
    cbv [is_public_key peer on_curve]. apply (f_equal2 andb); [|reflexivity].
    pose proof (inputs_fit POINT_X). pose proof (inputs_fit POINT_Y). lia.
  Qed.

  Lemma peer_correct : is_public_key (peer x) = true -> exists a, to_point a = peer x /\ affine_stands (peer_or_G B) a.
  Proof.
    intros Valid. destruct (proj1 (on_curve_iff _) Valid) as [a A]. exists a. split; [exact A|].
    do 2 eexists. split; [|exact (scaled_affine _ _ _ A)]. unfold holds, peer_or_G. cbv beta iota zeta delta [fst snd].
    now rewrite !(choose_value _ _ _ _ peer_mask), Valid, !mul_value, !input_value, !constant_value, <- !of_Z_mul.
  Qed.

  Lemma base_is_a_point : exists a, a <> zero /\ affine_stands (peer_or_G B) a.
  Proof.
    destruct (is_public_key (peer x)) eqn:Valid.
    { destruct (peer_correct Valid) as (a & A & Base). exists a. split; [intros ->; discriminate A|exact Base]. }
    destruct generator as [g Hg]. exists g. split; [exact (g_nonzero g Hg)|].
    do 2 eexists. split; [|exact (scaled_affine _ _ _ Hg)]. unfold holds, peer_or_G. cbv beta iota zeta delta [fst snd].
    rewrite !(choose_value _ _ _ _ peer_mask), Valid, <- !of_Z_mul. split; apply constant_value; now vm_compute.
  Qed.

  Lemma key_residue : is_scalar (x SLOT_KEY) = true -> value (input SLOT_KEY) = x SLOT_KEY mod n.
  Proof. intros Key%is_scalar_iff. rewrite input_value, Z.mod_small; lia. Qed.

  Lemma wipe_correct : describes (wipe_program B) (Ok []).
  Proof. split; [now apply constant_value|reflexivity]. Qed.

  Theorem load_key_correct : describes (load_key_program B) (if is_scalar (x KEY) then Ok [] else Refused BAD_KEY).
  Proof.
    pose proof (first_demand BAD_KEY _ _ ltac:(easy) (in_range_mask (input KEY))) as Status. rewrite input_value in Status.
    destruct (is_scalar _); [split; [|reflexivity]|]; exact Status.
  Qed.

  Opaque comb windows normalised.

  Theorem public_key_correct Qx Qy : table_correct (table m) -> is_scalar (x SLOT_KEY) = true ->
    public_key (x SLOT_KEY) = Affine Qx Qy -> describes (public_key_program B) (Ok [Qx; Qy]).
  Proof.
    intros Table Key Q. destruct generator as [g Hg]. pose proof (proj1 (is_scalar_iff _) Key) as Range.
    unfold public_key in Q. rewrite <- Hg, <- to_point_multiple in Q by lia.
    destruct (normalised_correct _ _ _ _ (comb_correct Table _ _ _ g (or_introl eq_refl) Hg (key_residue Key)) Q) as [<- <-].
    split; [now apply constant_value|reflexivity].
  Qed.

  Theorem exchange_correct : is_scalar (x SLOT_KEY) = true ->
    describes (exchange_program B) (secret_answer (exchange (x SLOT_KEY) (peer x))).
  Proof.
    intros Key. pose proof (proj1 (is_scalar_iff _) Key) as Range. unfold exchange.
    pose proof (first_demand BAD_POINT _ _ ltac:(easy) peer_mask) as Status. pose proof peer_correct as Peer.
    destruct (is_public_key _); [|exact Status]. destruct (Peer eq_refl) as (a & A & Base).
    destruct (finite_point _ (multiple_finite _ a Range ltac:(intros ->; discriminate A))) as (_ & Sx & Sy & S).
    rewrite <- A, <- to_point_multiple, S by lia.
    destruct (normalised_correct _ _ _ _ (windows_correct _ _ _ _ Base (key_residue Key)) S) as [<- _].
    split; [exact Status|reflexivity].
  Qed.
End Correct.

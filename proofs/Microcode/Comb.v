(** Multiples of G by the comb, alone and as verification folds it into the windows' loop. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Curve.Group Curve.Multiples Curve.Order Curve.Scaled Microcode.Operations Microcode.Sums Microcode.Table Microcode.Teeth.
From K1 Require Import Primality.Moduli Spec.Curve Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Definition comb_offset : Z := (R - 1) * ((n + 1) / 2) mod n.

Section Reference.
  Context {B : builder}.

  (** A loop counts its cursor down from [top]. *)
  Definition counted (top cursor : nat) : term :=
    Nat.iter (top - cursor) (fun c => c - constant 1)%term (constant (Z.of_nat (Nat.max top cursor))).

  Definition entry (number cursor : term) : affine :=
    let digit := applied Comb [number; cursor] in (applied (Table 0) [digit], with_sign digit (applied (Table 1) [digit])).

  Definition entry_pair (number : term) (column block : nat) : projective :=
    let at_ block := entry number (constant (Z.of_nat (8 * column + block))) in summed_apart (at_ block) (at_ (S block)).

  Definition add_pairs (number : term) (column : nat) : list nat -> projective -> projective :=
    fold_left (fun total block => summed (of_points total (entry_pair number column block))).

  Definition top_column (number : term) : projective := add_pairs number 3 [2; 4; 6]%nat (entry_pair number 3 0).

  Definition column_by_pairs (number : term) (column : nat) : projective -> projective := add_pairs number column [0; 2; 4; 6]%nat.

  Definition column_by_entries (number : term) (column : nat) : projective -> projective :=
    fold_left (fun total block => summed (of_mixed total (entry number (counted 23 (8 * column + block))))) [7; 6; 5; 4; 3; 2; 1; 0]%nat.

  Definition comb (add_column : term -> nat -> projective -> projective) (scalar : term) : projective :=
    let number := add_mod true scalar (constant comb_offset) in
    fold_left (fun total column => add_column number column (doubled total)) [2; 1; 0]%nat (top_column number).
End Reference.

Section Correct.
  Context `{V : faithful}.

  Lemma counted_value top cursor : (top < 32)%nat -> (cursor < 32)%nat -> value (counted top cursor) = Z.of_nat cursor.
  Proof.
    intros Top Small. pose proof (modulus_range false). unfold counted. set (first := Z.of_nat (Nat.max _ _)).
    replace (Z.of_nat cursor) with ((first - Z.of_nat (top - cursor)) mod modulus false) by (rewrite Z.mod_small; lia).
    induction (top - cursor)%nat as [|count IH]; [rewrite Z.sub_0_r; apply constant_residue; lia|].
    replace (first - Z.of_nat (S count)) with (first - Z.of_nat count - 1) by lia. apply (sub_value _ _ _ _ _ IH), constant_residue. lia.
  Qed.

  Lemma stands_multiple P j k (a : element) : stands P (j · a) -> j = k -> stands P (k · a).
  Proof. now intros ? <-. Qed.

  Context (Table : table_correct (table m)).

  Section OfHalf.
    Context (h : element) (h_is_half : to_point h = half_G) (number : term).

    Lemma entry_correct cursor column block : (column < 4)%nat -> (block < 8)%nat -> value cursor = Z.of_nat (8 * column + block) ->
      affine_stands (entry number cursor) (entry_scalar (value number) column block · h).
    Proof.
      intros Column Block Cursor. destruct (comb_digit_scalar (value number) _ _ Column Block) as [Range ->].
      unfold entry. set (digit := applied Comb _).
      replace (comb_digit _ _) with (value digit) in * by (subst digit; by_meaning; rewrite Cursor; apply cut_keeps, comb_digit_fits).
      destruct (Table h _ h_is_half Range) as (x & y & Hx & Hy & Scaled).
      destruct (with_sign_correct scaled digit _ x y _ _ _ (scaled_minus _ _ _) (eq_trans (applied_value (Effects.Table 1) [digit]) Hy) Scaled) as (y' & ? & ?).
      exists x, y'. repeat split; [exact (eq_trans (applied_value (Effects.Table 0) [digit]) Hx)|assumption..].
    Qed.

    Lemma pair_correct column block : (column < 4)%nat -> (block < 7)%nat ->
      stands (entry_pair number column block) ((entry_scalar (value number) column block + entry_scalar (value number) column (S block)) · h).
    Proof.
      intros Column Block. rewrite multiple_add.
      assert (Apart : forall sign, sign = 1 \/ sign = -1 ->
        entry_scalar (value number) column block · h ⊕ (sign * entry_scalar (value number) column (S block)) · h <> zero).
      { intros sign Range%(entries_apart (value number) column block _ Block). rewrite <- multiple_add.
        rewrite (multiple_vanishes n n_is_prime _ _ (order_divides_n h)) by (intros ->; discriminate h_is_half).
        revert Range. generalize (entry_scalar (value number) column block + sign * entry_scalar (value number) column (S block)).
        unfold n. intros. Z.div_mod_to_equations. lia. }
      apply summed_apart_correct; [apply entry_correct; try apply constant_value; unfold R; lia..| |].
      - intros Equal. apply (Apart (-1)); [now right|]. rewrite Equal, <- multiple_add, <- (multiple_0 h). f_equal. ring.
      - specialize (Apart 1 (or_introl eq_refl)). now rewrite Z.mul_1_l in Apart.
    Qed.

    Definition adds_column (add_column : term -> nat -> projective -> projective) : Prop :=
      forall column total k, (column < 3)%nat -> stands total (k · h) ->
      stands (add_column number column total) ((k + column_scalar (value number) column) · h).

    Lemma add_points P Q j k : stands P (j · h) -> stands Q (k · h) -> stands (summed (of_points P Q)) ((j + k) · h).
    Proof. intros. rewrite multiple_add. now apply summed_correct, points_correct. Qed.

    Lemma add_affine P Q j k : stands P (j · h) -> affine_stands Q (k · h) -> stands (summed (of_mixed P Q)) ((j + k) · h).
    Proof. intros. rewrite multiple_add. now apply summed_correct, mixed_correct. Qed.

    Opaque summed of_points of_mixed entry_pair entry entry_scalar counted.

    Ltac by_regrouping := cbv [column_scalar horner seq fold_right]; ring.

    Lemma pairs_add_column : adds_column column_by_pairs.
    Proof.
      intros column total k Column Total. cbv [column_by_pairs add_pairs fold_left]. eapply stands_multiple.
      - do 4 (apply add_points; [|apply pair_correct; lia]). exact Total.
      - by_regrouping.
    Qed.

    Lemma entries_add_column : adds_column column_by_entries.
    Proof.
      intros column total k Column Total. cbv [column_by_entries fold_left]. eapply stands_multiple.
      - do 8 (apply add_affine; [|apply entry_correct; [| |apply counted_value]; lia]). exact Total.
      - by_regrouping.
    Qed.

    Lemma top_column_correct : stands (top_column number) (column_scalar (value number) 3 · h).
    Proof.
      cbv [top_column add_pairs fold_left]. eapply stands_multiple.
      - do 3 (apply add_points; [|apply pair_correct; lia]). apply pair_correct; lia.
      - by_regrouping.
    Qed.
  End OfHalf.

  Lemma comb_of_bits add_column scalar h : In add_column [column_by_pairs; column_by_entries] -> to_point h = half_G ->
    stands (comb add_column scalar) (horner 2 (column_scalar (value (add_mod true scalar (constant comb_offset)))) 4 · h).
  Proof.
    intros Kind H. unfold comb. set (number := add_mod _ _ _).
    assert (Adds : adds_column h number add_column) by (destruct Kind as [<-|[<-|[]]]; auto using pairs_add_column, entries_add_column).
    cbv [fold_left]. eapply stands_multiple; [do 3 (apply Adds; [lia|apply doubled_correct]); exact (top_column_correct h H number)|].
    cbv [horner seq fold_right]. ring.
  Qed.

  (** Even for a scalar that is not reduced. *)
  Lemma comb_is_a_point scalar : exists a, stands (comb column_by_pairs scalar) a.
  Proof. destruct half_generator as (h & H & _). exact (ex_intro _ _ (comb_of_bits _ scalar h (or_introl eq_refl) H)). Qed.

  Theorem comb_correct add_column scalar k g : In add_column [column_by_pairs; column_by_entries] ->
    to_point g = G -> value scalar = k mod n -> stands (comb add_column scalar) (k · g).
  Proof.
    intros Kind Hg Scalar. destruct half_generator as (h & H & Twice). rewrite <- Hg in Twice. apply to_point_injective in Twice as <-.
    set (number := add_mod true scalar (constant comb_offset)).
    assert (Number : value number = (k + comb_offset) mod n) by (apply (add_value true _ _ _ _ Scalar), constant_residue; now vm_compute).
    replace (k · (2 · h)) with (horner 2 (column_scalar (value number)) 4 · h); [exact (comb_of_bits _ scalar h Kind H)|].
    rewrite columns_recode, <- multiple_mul, Number by apply value_fits. apply multiples_congruent.
    let offset := eval vm_compute in comb_offset in change comb_offset with offset. unfold n, R. Z.div_mod_to_equations. lia.
  Qed.
End Correct.

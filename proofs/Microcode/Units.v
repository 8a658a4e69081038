(** The extracted C meets what the microcode's proof asks of the units, whatever the memories hold. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Field.AdderCorrect Field.MultiplierCorrect Field.ScalarProduct Field.Stepping Microcode.Operations.
From K1 Require Import Spec.Commands Spec.Contracts Spec.Instructions Spec.Numbers Spec.StraightLine.
From K1 Require Inverter.Correct.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

(** Each operation's C function only calls its unit with the flags of its mode. *)
Lemma wrapper unit flags a b : fits a -> fits b ->
  run (Function [256; 256] (Call unit (Var 0 :: Var 1 :: map Const flags) (Return [Var 2]))) [a; b]
  = [nth 0 (run unit (a :: b :: flags)) 0].
Proof.
  intros A B. rewrite run_enter by reflexivity. cbv [combine map]. rewrite !Z.mod_small by assumption.
  erewrite run_call; [| |reflexivity]; [reflexivity|]. cbn. do 2 f_equal. now induction flags; [|cbn; f_equal].
Qed.

Lemma wrapped unit flags a b result : fits a -> fits b ->
  computes whole (Function [256; 256] (Call unit (Var 0 :: Var 1 :: map Const flags) (Return [Var 2]))) [a; b] result ->
  nth 0 (run unit (a :: b :: flags)) 0 = result.
Proof. intros A B [E _]%run_whole; [|assumption..]. rewrite wrapper in E by assumption. now injection E. Qed.

Lemma wrapped_pair f g a b x y : fits a -> fits b -> run f [a; b] = [x] -> run g [a; b] = [y] ->
  run (Function [256; 256] (Call f [Var 0; Var 1] (Call g [Var 0; Var 1] (Return [Var 2; Var 3])))) [a; b] = [x; y].
Proof.
  intros A B F G. rewrite run_enter by reflexivity. cbv [combine map]. rewrite !Z.mod_small by assumption.
  now rewrite (run_call f _ _ _ [a; b] [x]), (run_call g _ _ _ [a; b] [y]).
Qed.

Lemma first_and_second (a b c d : Z) : [a; b] = [c; d] -> a = c /\ b = d.
Proof. now intros [= -> ->]. Qed.

Opaque k1_multiplier k1_adder k1_inv_start k1_inv_step k1_inv_read.

Theorem kernels_correct microcode table registers :
  units_correct (assemble microcode table registers k1_multiplier k1_adder k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells).
Proof.
  pose proof (modulus_range true) as Hn. pose proof (modulus_range false) as Hp.
  constructor; cbv [assemble multiplier adder inverter].
  - intros a b A B. exact (wrapped k1_multiplier [0; 0] a b _ A B (fp_mul_correct a b A B)).
  - intros a b A B. apply first_and_second. rewrite <- (mul_wide_correct a b A B). symmetry.
    exact (wrapped_pair _ _ a b _ _ A B (wrapper k1_multiplier [1; 0] a b A B) (wrapper k1_multiplier [1; 1] a b A B)).
  - intros [|] a b A B; split; (apply wrapped; [lia..|]).
    + exact (fn_add_correct a b A B).
    + exact (fn_sub_correct a b A B).
    + exact (fp_add_correct a b A B).
    + exact (fp_sub_correct a b A B).
  - intros [|] a A; (apply wrapped; [lia..|]); [exact (fn_add_reduces a A)|exact (fp_add_reduces a A)].
  - intros a b A B. exact (wrapped k1_adder [1; 0; 1] a b _ A B (less_correct a b A B)).
  - intros scalar x X. destruct (Correct.inverter_correct (Z.b2z scalar) (modulus scalar)) with x
      as (low & high & Read & Low & High & Inverts); [destruct scalar; [right|left]; split; reflexivity|assumption|].
    exists low, high. split; [|do 2 (split; [assumption|]); destruct (Z.eqb_spec x 0); tauto].
    intros steps Steps. cbv zeta in *. rewrite Read by lia. split; reflexivity.
Qed.

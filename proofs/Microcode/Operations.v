(** The language of the reference programs: the engine's operations, on terms of any kind. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Export Microcode.Bits Microcode.Effects.
From K1 Require Import Spec.Instructions Spec.Inverter Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Definition modulus (scalar : bool) : Z := if scalar then n else p.

Lemma modulus_range scalar : 2 ^ 255 < modulus scalar < R.
Proof. now destruct scalar. Qed.

Record units_correct (m : machine) : Prop := {
  product : forall a b, fits a -> fits b -> multiplier m a b false false = a * b mod p;
  halves : forall a b, fits a -> fits b -> multiplier m a b true false = a * b mod R /\ multiplier m a b true true = a * b / R;
  sums : forall scalar a b, 0 <= a < modulus scalar -> 0 <= b < modulus scalar ->
    adder m a b false scalar false = (a + b) mod modulus scalar /\ adder m a b true scalar false = (a - b) mod modulus scalar;
  reduction : forall scalar a, fits a -> adder m a 0 false scalar false = a mod modulus scalar;
  comparison : forall a b, fits a -> fits b -> adder m a b true false true = if a <? b then R - 1 else 0;
  inversion : forall scalar x, 0 <= x < modulus scalar -> exists low high,
    (forall steps, 420 <= steps <= 2000 -> inverter m x scalar steps false = low /\ inverter m x scalar steps true = high)
    /\ fits low /\ 0 <= high < 2 ^ 13 /\ (x <> 0 -> x * inverter_value low high mod modulus scalar = 1);
}.

(** The schedule decides after how many steps each word of each inverse is read. *)
Class builder := {
  term : Type;
  constant : Z -> term;
  applied : symbol -> list term -> term;
  read_after : forall (x : term) (scalar high : bool), Z;
}.

Class faithful (B : builder) (m : machine) (inputs : Z -> Z) := {
  value : term -> Z;
  value_fits : forall t, fits (value t);
  constant_cut : forall x, value (constant x) = bits 0 256 x;
  applied_value : forall s arguments, value (applied s arguments) = meaning m inputs s (map value arguments);
  read_in_time : forall x scalar high, 420 <= read_after x scalar high <= 2000;
  inputs_fit : forall name, fits (inputs name);
  units : units_correct m;
}.

Section Language.
  Context {B : builder}.
  Definition input name := applied (Input name) [].
  Definition mul a b := applied (Multiply false false) [a; b].
  Definition lower a b := applied (Multiply true false) [a; b].
  Definition upper a b := applied (Multiply true true) [a; b].
  Definition add_mod scalar a b := applied (Combine false scalar false) [a; b].
  Definition sub_mod scalar a b := applied (Combine true scalar false) [a; b].
  Definition reduce scalar a := add_mod scalar a (constant 0).
  Definition less a b := applied (Combine true false true) [a; b].
  Definition xor a b := applied Xor [a; b].
  Definition both a b := applied And [a; b].
  Definition invert a := xor a (constant (R - 1)).
  Definition either a b := xor (xor a b) (both a b).
  Definition equal a b := less (xor a b) (constant 1).
  Definition choose condition if_set if_clear := xor (both condition (xor if_set if_clear)) if_clear.
  Definition demand code earlier condition := applied Require [constant code; earlier; condition].
End Language.

Declare Scope term_scope.
Delimit Scope term_scope with term.
Bind Scope term_scope with term.
Infix "+" := (add_mod false) : term_scope.
Infix "-" := (sub_mod false) : term_scope.
Infix "*" := mul : term_scope.

Definition mask (condition : bool) : Z := if condition then R - 1 else 0.

Ltac by_meaning := rewrite applied_value; cbv [meaning map nth].

Section Values.
  Context `{V : faithful}.

  Lemma constant_value x : fits x -> value (constant x) = x.
  Proof. rewrite constant_cut. apply cut_keeps. Qed.

  Lemma input_value name : value (input name) = inputs name.
  Proof. unfold input. by_meaning. apply cut_keeps, inputs_fit. Qed.

  Lemma cut_residue scalar x : bits 0 256 (x mod modulus scalar) = x mod modulus scalar.
  Proof. apply cut_keeps. pose proof (modulus_range scalar). pose proof (Z.mod_pos_bound x (modulus scalar)). lia. Qed.

  Lemma mul_value a b : value (mul a b) = value a * value b mod p.
  Proof. unfold mul. by_meaning. rewrite (product m units) by apply value_fits. apply (cut_residue false). Qed.

  Lemma lower_value a b : value (lower a b) = value a * value b mod R.
  Proof.
    unfold lower. by_meaning. rewrite (proj1 (halves m units _ _ (value_fits a) (value_fits b))).
    now apply cut_keeps, Z.mod_pos_bound.
  Qed.

  Lemma upper_value a b : value (upper a b) = value a * value b / R.
  Proof.
    pose proof (value_fits a) as Ha. pose proof (value_fits b) as Hb. unfold upper. by_meaning.
    rewrite (proj2 (halves m units _ _ Ha Hb)). apply cut_keeps. split; [apply Z.div_pos|apply Z.div_lt_upper_bound]; nia.
  Qed.

  Lemma sum_values scalar a b x y : value a = x mod modulus scalar -> value b = y mod modulus scalar ->
    value (add_mod scalar a b) = (x + y) mod modulus scalar /\ value (sub_mod scalar a b) = (x - y) mod modulus scalar.
  Proof.
    intros A C. pose proof (modulus_range scalar). unfold add_mod, sub_mod. do 2 by_meaning. rewrite A, C.
    destruct (sums m units scalar (x mod modulus scalar) (y mod modulus scalar)) as [-> ->]; [apply Z.mod_pos_bound; lia..|].
    now rewrite !cut_residue, <- Zplus_mod, <- Zminus_mod.
  Qed.

  Definition add_value scalar a b x y A C := proj1 (sum_values scalar a b x y A C).
  Definition sub_value scalar a b x y A C := proj2 (sum_values scalar a b x y A C).

  Lemma constant_residue scalar x : 0 <= x < modulus scalar -> value (constant x) = x mod modulus scalar.
  Proof. intros. pose proof (modulus_range scalar). rewrite constant_value, Z.mod_small; lia. Qed.

  Lemma reduce_value scalar a : value (reduce scalar a) = value a mod modulus scalar.
  Proof.
    unfold reduce, add_mod. by_meaning. rewrite constant_value, (reduction m units) by (easy || apply value_fits).
    apply cut_residue.
  Qed.

  Lemma less_value a b : value (less a b) = mask (value a <? value b).
  Proof. unfold less. by_meaning. rewrite (comparison m units) by apply value_fits. now destruct (_ <? _). Qed.

  Lemma xor_value a b : value (xor a b) = Z.lxor (value a) (value b).
  Proof. unfold xor. by_meaning. apply cut_keeps, lxor_below; apply value_fits. Qed.

  Lemma both_value a b : value (both a b) = Z.land (value a) (value b).
  Proof.
    unfold both. by_meaning. rewrite <- (cut_keeps _ (value_fits b)) at 2. symmetry. apply Z.land_assoc.
  Qed.

  Lemma masked_value a b x : value a = mask x -> value (both a b) = if x then value b else 0.
  Proof.
    intros A. rewrite both_value, A, Z.land_comm. destruct x; [exact (cut_keeps _ (value_fits b))|apply Z.land_0_r].
  Qed.

  Lemma both_mask a b x y : value a = mask x -> value b = mask y -> value (both a b) = mask (x && y).
  Proof. intros A C. rewrite (masked_value _ _ _ A). now destruct x. Qed.

  Lemma either_mask a b x y : value a = mask x -> value b = mask y -> value (either a b) = mask (x || y).
  Proof. intros A C. unfold either. rewrite !xor_value, both_value, A, C. now destruct x, y. Qed.

  Lemma invert_mask a x : value a = mask x -> value (invert a) = mask (negb x).
  Proof. intros A. unfold invert. rewrite xor_value, constant_value, A by easy. now destruct x. Qed.

  Lemma equal_mask a b : value (equal a b) = mask (value a =? value b).
  Proof.
    unfold equal. pose proof (value_fits (xor a b)) as Fit. rewrite less_value, constant_value by easy.
    rewrite xor_value in *. pose proof (Z.lxor_eq_0_iff (value a) (value b)). f_equal. lia.
  Qed.

  Lemma choose_value condition a b x : value condition = mask x -> value (choose condition a b) = if x then value a else value b.
  Proof.
    intros C. unfold choose. rewrite xor_value, (masked_value _ _ _ C). destruct x; [|reflexivity].
    now rewrite xor_value, Z.lxor_assoc, Z.lxor_nilpotent, Z.lxor_0_r.
  Qed.

  Lemma demand_value code earlier condition : fits code ->
    value (demand code earlier condition) = require code (value earlier) (value condition).
  Proof.
    intros Code. unfold demand. by_meaning. rewrite constant_value by assumption.
    apply cut_keeps. unfold require. destruct (_ && _); [assumption|apply value_fits].
  Qed.
End Values.

Lemma require_mask code x : require code 0 (mask x) = if x then 0 else code.
Proof. now destruct x. Qed.

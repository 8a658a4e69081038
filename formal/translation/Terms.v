(** The syntax of the terms that can be translated, and the signal that each should become. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Translation.Netlist.
Import ListNotations.
Local Open Scope Z_scope.

Inductive number :=
  | Numeral (x : Z)
  | Call (name : positive) (arguments : numbers)
  | Operation (kind : cell) (a b : number)
  | Quotient (a : number) (places : N)
  | Remainder (a : number) (places : N)
  | Least (a b : number)
  | Greatest (a b : number)
  | Choice (condition : truth) (a b : number)
  | Bit (flag : truth)
with truth :=
  | Known (flag : bool)
  | Flag (name : positive)
  | Equal (a b : number)
  | Less (a b : number)
  | AtMost (a b : number)
  | Not (flag : truth)
  | Both (a b : truth)
  | Either (a b : truth)
  | Case (condition a b : truth)
with numbers := Done | More (first : number) (rest : numbers).

Scheme number_induction := Induction for number Sort Prop
with truth_induction := Induction for truth Sort Prop
with numbers_induction := Induction for numbers Sort Prop.

Section Terms.
  Variables (widths : positive -> positive) (opened : positive -> list Z -> Z) (nets : positive -> Z).

  (** Coq's kernel compares what these give with the definition itself. *)
  Fixpoint number_of (t : number) : Z :=
    match t with
    | Numeral x => x
    | Call name arguments => opened name (numbers_of arguments)
    | Operation kind a b => apply kind (number_of a) (number_of b)
    | Quotient a places => number_of a / 2 ^ Z.of_N places
    | Remainder a places => number_of a mod 2 ^ Z.of_N places
    | Least a b => Z.min (number_of a) (number_of b)
    | Greatest a b => Z.max (number_of a) (number_of b)
    | Choice condition a b => if truth_of condition then number_of a else number_of b
    | Bit flag => Z.b2z (truth_of flag)
    end
  with truth_of (t : truth) : bool :=
    match t with
    | Known flag => flag
    | Flag name => Z.odd (opened name [])
    | Equal a b => number_of a =? number_of b
    | Less a b => number_of a <? number_of b
    | AtMost a b => number_of a <=? number_of b
    | Not flag => negb (truth_of flag)
    | Both a b => truth_of a && truth_of b
    | Either a b => truth_of a || truth_of b
    | Case condition a b => if truth_of condition then truth_of a else truth_of b
    end
  with numbers_of (t : numbers) : list Z :=
    match t with Done => [] | More first rest => number_of first :: numbers_of rest end.

  Fixpoint number_signal (t : number) : signal :=
    match t with
    | Numeral x => Constant x
    | Call name arguments => Open name (signals arguments)
    | Operation kind a b => Cell kind (number_signal a) (number_signal b)
    | Quotient a places => Cell sshr (number_signal a) (Constant (Z.of_N places))
    | Remainder a places => Cell and (number_signal a) (Constant (Z.ones (Z.of_N places)))
    | Least a b => let a := number_signal a in let b := number_signal b in Mux (Cell lt a b) a b
    | Greatest a b => let a := number_signal a in let b := number_signal b in Mux (Cell lt a b) b a
    | Choice condition a b => Mux (truth_signal condition) (number_signal a) (number_signal b)
    | Bit flag => truth_signal flag
    end
  with truth_signal (t : truth) : signal :=
    match t with
    | Known flag => Constant (Z.b2z flag)
    | Flag name => if (widths name =? 1)%positive then Open name [] else Bits false 1 (Open name [])
    | Equal a b => Cell eq (number_signal a) (number_signal b)
    | Less a b => Cell lt (number_signal a) (number_signal b)
    | AtMost a b => Cell le (number_signal a) (number_signal b)
    | Not flag => Cell logic_not (truth_signal flag) (Constant 0)
    | Both a b => Cell logic_and (truth_signal a) (truth_signal b)
    | Either a b => Cell logic_or (truth_signal a) (truth_signal b)
    | Case condition a b => Mux (truth_signal condition) (truth_signal a) (truth_signal b)
    end
  with signals (t : numbers) : list signal :=
    match t with Done => [] | More first rest => number_signal first :: signals rest end.

  Hypothesis ports_fit : forall name arguments, 0 <= opened name arguments < 2 ^ Zpos (widths name).

  Lemma signals_sound t : map (value opened nets) (signals t) = numbers_of t.
  Proof.
    induction t using numbers_induction with
      (P := fun t => value opened nets (number_signal t) = number_of t)
      (P0 := fun t => value opened nets (truth_signal t) = Z.b2z (truth_of t));
      cbn [number_signal truth_signal signals number_of truth_of numbers_of value apply map];
      repeat match goal with Same : _ = _ |- _ => rewrite Same; clear Same end; try reflexivity;
      try (repeat destruct (truth_of _); reflexivity).
    - apply Z.shiftr_div_pow2. lia.
    - apply Z.land_ones. lia.
    - destruct (Z.ltb_spec (number_of a) (number_of b)); cbn; lia.
    - destruct (Z.ltb_spec (number_of a) (number_of b)); cbn; lia.
    - rewrite <- Z.bit0_odd, Z.bit0_mod. specialize (ports_fit name []).
      destruct (Pos.eqb_spec (widths name) 1) as [One|_]; cbn [value map].
      + rewrite One in ports_fit. symmetry. exact (Z.mod_small _ _ ports_fit).
      + unfold low_bits, least. rewrite Z.sub_0_r. apply Z.add_0_r.
  Qed.
End Terms.

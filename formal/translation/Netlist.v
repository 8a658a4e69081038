(** What a netlist of Yosys's word-level cells means, and what is shown of one. This file is trusted. *)
From Coq Require Import Bool List ZArith.
Local Open Scope Z_scope.

(** Yosys's names. [$reduce_bool] is [ne] with zero. *)
Inductive cell := pos | not | add | sub | mul | sshl | sshr | and | or | xor
                | eq | ne | lt | le | logic_not | logic_and | logic_or.

(** On operands that were read as signed or unsigned, and before the result is cut to its width. A
    cell with one operand ignores [b]. *)
Definition apply (kind : cell) (a b : Z) : Z :=
  match kind with
  | pos => a | not => Z.lnot a | add => a + b | sub => a - b | mul => a * b
  | sshl => Z.shiftl a b | sshr => Z.shiftr a b
  | and => Z.land a b | or => Z.lor a b | xor => Z.lxor a b
  | eq => Z.b2z (a =? b) | ne => Z.b2z (negb (a =? b)) | lt => Z.b2z (a <? b) | le => Z.b2z (a <=? b)
  | logic_not => Z.b2z (a =? 0)
  | logic_and => Z.b2z (negb (a =? 0) && negb (b =? 0))
  | logic_or => Z.b2z (negb (a =? 0) || negb (b =? 0))
  end.

(** The low [width] bits of [x], in two's complement if [signed]. *)
Definition least (signed : bool) (width : Z) : Z := if signed then - 2 ^ (width - 1) else 0.
Definition low_bits (signed : bool) (width x : Z) : Z :=
  (x - least signed width) mod 2 ^ width + least signed width.

(** [Open] is an input, or the answer of a function that was left open. *)
Inductive signal :=
  | Constant (number : Z)
  | Net (name : positive)
  | Open (name : positive) (arguments : list signal)
  | Bits (signed : bool) (width : positive) (whole : signal)
  | Cell (kind : cell) (a b : signal)
  | Mux (select when_set when_clear : signal).

Section Values.
  Variables (opened : positive -> list Z -> Z) (nets : positive -> Z).

  Fixpoint value (s : signal) : Z :=
    match s with
    | Constant number => number
    | Net name => nets name
    | Open name arguments => opened name (map value arguments)
    | Bits signed width whole => low_bits signed (Zpos width) (value whole)
    | Cell kind a b => apply kind (value a) (value b)
    | Mux select when_set when_clear => if value select =? 0 then value when_clear else value when_set
    end.
End Values.

Record netlist := {
  port_width : positive -> positive;    (** of each [Open] *)
  drivers : list (positive * signal);
  fits : signal;
  ports : list (list signal);           (** the other outputs; one that is a list has several *)
}.

(** Whenever each net has its driver's value and [fits] is set, the outputs are these numbers. *)
Definition gives (n : netlist) (opened : positive -> list Z -> Z) (numbers : list (list Z)) : Prop :=
  (forall name arguments, 0 <= opened name arguments < 2 ^ Zpos (port_width n name)) ->
  forall nets, (forall name driver, In (name, driver) (drivers n) -> nets name = value opened nets driver) ->
  value opened nets (fits n) <> 0 -> map (map (value opened nets)) (ports n) = numbers.

(** What the inverter must do. It is three functions over a state: start, step and read. *)
From Coq Require Import List ZArith.
From K1 Require Import Spec.Numbers Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

(** The number that its two words stand for. The high one is a sign above 12 more bits. *)
Definition inverter_value (low high : Z) : Z :=
  (if high <? 2 ^ 12 then 1 else -1) * (low + R * (high mod 2 ^ 12 - 2 ^ 11)).

(** [read] takes only some [cells] of the state. [scalar] is the flag that selects the modulus. *)
Definition inverts (start step read : function) (cells : list nat) (scalar m : Z) : Prop :=
  forall x, 0 <= x < m -> exists low high,
    (forall steps, 420 <= Z.of_nat steps <= 2000 ->
     let state := Nat.iter steps (run step) (run start [x; scalar]) in
     run read (map (fun cell => nth cell state 0) cells) = [low; high])
    /\ 0 <= low < R /\ 0 <= high < 2 ^ 13
    /\ if x =? 0 then inverter_value low high = 0 else x * inverter_value low high mod m = 1.

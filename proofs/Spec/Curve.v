(** The curve's points and their group law (SEC 1, section 2.2.1). *)
From Coq Require Import Bool ZArith.
From K1 Require Import Spec.Numbers.
Local Open Scope Z_scope.

(** 1 / x modulo a prime m, by Fermat's theorem. *)
Definition inverse (m x : Z) : Z := x ^ (m - 2) mod m.

Inductive point := Infinity | Affine (x y : Z).

Definition on_curve (P : point) : bool :=
  match P with
  | Infinity => true
  | Affine x y => (0 <=? x) && (x <? p) && (0 <=? y) && (y <? p)
                  && (y * y mod p =? (x * x * x + curve_a * x + curve_b) mod p)
  end.

Definition G : point := Affine G_x G_y.

Definition add (P Q : point) : point :=
  match P, Q with
  | Infinity, _ => Q
  | _, Infinity => P
  | Affine x1 y1, Affine x2 y2 =>
      if (x1 =? x2) && ((y1 + y2) mod p =? 0) then Infinity
      else
        let slope := if x1 =? x2 then (3 * x1 * x1 + curve_a) * inverse p (2 * y1)
                     else (y2 - y1) * inverse p (x2 - x1) in
        let x3 := slope * slope - x1 - x2 in
        Affine (x3 mod p) ((slope * (x1 - x3) - y1) mod p)
  end.

(** P added to itself k times, for k >= 0. *)
Definition times (k : Z) (P : point) : point := Z.iter k (add P) Infinity.

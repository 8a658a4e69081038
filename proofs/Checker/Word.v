(** Machine words and the operations on them. A word's wrapping is put off until its exact value is
    needed, so a negative intermediate or a mask costs no variable. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Checker.Facts Checker.Interval Checker.Polynomial Checker.Term.
From K1 Require Import Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

Inductive word := Exact (t : term) | Wrapped (t : term) (width : Z).

Definition unwrapped (w : word) : term := match w with Exact t | Wrapped t _ => t end.

Definition represents (v : valuation) (w : word) (z : Z) : Prop :=
  match w with
  | Exact t => describes v t z
  | Wrapped t width => 0 <= width /\ exists e, describes v t e /\ z = e mod 2 ^ width
  end.

Definition narrow (width : Z) (w : word) : word :=
  match w with
  | Exact t => Wrapped t width
  | Wrapped t old => Wrapped t (Z.min old width)
  end.

Definition as_number (w : word) : option Z :=
  let i := bounds (unwrapped w) in
  if lower i =? upper i
  then Some match w with Exact _ => lower i | Wrapped _ width => lower i mod 2 ^ width end
  else None.

(** [k], if the word is 2^k - 1. *)
Definition as_mask (w : word) : option Z :=
  match as_number w with
  | Some z => let k := Z.log2 (z + 1) in if z =? Z.ones k then Some k else None
  | None => None
  end.

Definition fits (t : term) (k : Z) : bool := (0 <=? lower (bounds t)) && (upper (bounds t) <? 2 ^ k).

(** Whether [high] is a multiple of a power of two that [low] stays below. *)
Definition disjoint (high low : term) : bool :=
  let k := Z.log2_up (upper (bounds low) + 1) in
  fits low k && if divide k (formula high) then true else false.

Section Operations.
  Context (known : facts).

  Definition exactly (w : word) : outcome term :=
    match w with Exact t => Answer t | Wrapped t width => remainder known t width end.

  (** A term with the same lowest [width] bits. *)
  Definition low_bits (width : Z) (w : word) : outcome term :=
    match w with
    | Wrapped t own => if width <=? own then Answer t else exactly w
    | Exact t => Answer t
    end.

  Definition split_on {A} (w : word) (otherwise : outcome A) : outcome A :=
    match deciding_variable known (unwrapped w) with Some x => Split x | None => otherwise end.

  Definition ring_operation (f : term -> term -> term) (width : Z) (x y : word) : outcome word :=
    s <- low_bits width x ;; t <- low_bits width y ;; Answer (Wrapped (f s t) width).

  Definition bitwise_and (x y : word) : outcome word :=
    match as_number x, as_number y, as_mask x, as_mask y with
    | Some a, Some b, _, _ => Answer (Exact (number (Z.land a b)))
    | _, _, _, Some k => Answer (narrow k x)
    | _, _, Some k, _ => Answer (narrow k y)
    | _, _, _, _ => split_on x (split_on y Stuck)
    end.

  Definition bitwise_or (x y : word) : outcome word :=
    s <- exactly x ;; t <- exactly y ;;
    if disjoint s t || disjoint t s then Answer (Exact (sum s t)) else Stuck.

  (** Only complementing is understood. *)
  Definition bitwise_xor (x y : word) : outcome word :=
    t <- exactly x ;;
    match as_mask y with
    | Some k => if fits t k then Answer (Exact (difference (number (Z.ones k)) t)) else Stuck
    | None => Stuck
    end.

  (** Defined by the bits that it drops, so that a word's two parts always add up to the word. *)
  Definition shift_right (x : word) (places : Z) : outcome word :=
    if 0 <=? places then
      whole <- exactly x ;; low <- exactly (narrow places x) ;;
      match divide places (sub (formula whole) (formula low)) with
      | Some high => Answer (Exact (Term high (quotients places (bounds whole))))
      | None => Stuck
      end
    else Stuck.

  Definition as_signed (width : Z) (x : word) : outcome term :=
    let half := number (2 ^ (width - 1)) in
    if 0 <=? width
    then t <- low_bits width x ;; r <- remainder known (sum t half) width ;; Answer (difference r half)
    else Stuck.

  Definition choose (condition if_set if_clear : word) : outcome word :=
    match as_number condition with
    | Some z => Answer (if z =? 0 then if_clear else if_set)
    | None => split_on condition Stuck
    end.

  Definition fetch (variables : list word) (x : operand) : word :=
    match x with
    | Const z => Exact (number z)
    | Var position =>
        match nth (N.to_nat position) variables (Exact (number 0)) with
        | Exact t => Exact (settle known t)
        | Wrapped t width => Wrapped (settle known t) width
        end
    end.

  Definition assign (variables : list word) (width : Z) (value : operation) : outcome word :=
    let get := fetch variables in
    let narrowed o := w <- o ;; Answer (narrow width w) in
    if 0 <=? width then
      match value with
      | Add x y => ring_operation sum width (get x) (get y)
      | Sub x y => ring_operation difference width (get x) (get y)
      | Mul x y => ring_operation product width (get x) (get y)
      | ShiftLeft x places => ring_operation product width (get x) (Exact (number (2 ^ places)))
      | Copy x => narrowed (Answer (get x))
      | And x y => narrowed (bitwise_and (get x) (get y))
      | Or x y => narrowed (bitwise_or (get x) (get y))
      | Xor x y => narrowed (bitwise_xor (get x) (get y))
      | ShiftRight x places => narrowed (shift_right (get x) places)
      | SignedShiftRight own x places =>
          narrowed (t <- as_signed own (get x) ;; shift_right (Exact t) places)
      | Nonzero x => narrowed (choose (get x) (Exact (number 1)) (Exact (number 0)))
      | Select condition x y => narrowed (choose (get condition) (get x) (get y))
      end
    else Stuck.
End Operations.

(** Each instruction as a list of assignments, which a symbolic run can follow. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Microcode.Bits Microcode.Hashing Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Inductive symbol :=
| Multiply (raw upper : bool) | Combine (subtract scalar compare : bool) | AddSigned | Xor | And
| Window | Comb | Gather | Table (second : Z) | Inverse (steps : Z) (high : bool) | Input (name : Z)
| Require | Compress.

Definition meaning (m : machine) (inputs : Z -> Z) (s : symbol) (arguments : list Z) : Z :=
  let a := nth 0 arguments 0 in
  let b := nth 1 arguments 0 in
  let c := nth 2 arguments 0 in
  bits 0 256 match s with
  | Multiply raw upper => multiplier m a b raw upper
  | Combine subtract scalar compare => adder m a b subtract scalar compare
  | AddSigned => adder m a b (is_negative c) false false
  | Xor => Z.lxor a b
  | And => Z.land a b
  | Window => window_digit a b
  | Comb => comb_digit a b
  | Gather => nth (Z.to_nat (Z.min (index a) 16)) (tl arguments) 0
  | Table second => table m (1024 * second + index a)
  | Inverse steps high => inverter m a (b =? 1) steps high
  | Input name => inputs name
  | Require => require a b c
  | Compress => absorb a (b, c)
  end.

Inductive place := Register (number : Z) | Cursor | Digit | Inverting | ModuloN | Hash | Outcome | Output (number : Z).

Definition same_place (a b : place) : bool :=
  match a, b with
  | Register a, Register b | Output a, Output b => a =? b
  | Cursor, Cursor | Digit, Digit | Inverting, Inverting | ModuloN, ModuloN | Hash, Hash | Outcome, Outcome => true
  | _, _ => false
  end.

Definition content (d : data) (at_ : place) : Z :=
  match at_ with
  | Register r => registers d r | Cursor => cursor d | Digit => digit d | Inverting => inverting d
  | ModuloN => Z.b2z (modulo_n d) | Hash => hash d | Outcome => outcome d | Output j => outputs d j
  end.

Inductive origin := At (p : place) | Literal (x : Z).
Inductive formula := Copy (x : origin) | Apply (s : symbol) (arguments : list origin).

Fixpoint assigned {T} (p : place) (assignments : list (place * T)) : option T :=
  match assignments with
  | [] => None
  | (q, x) :: older => if same_place p q then Some x else assigned p older
  end.

Section Effects.
  Context (fixed : Z -> Z).

  Definition named (register : Z) : origin :=
    if register <? 128 then At (Register register) else Literal (bits 0 256 (fixed register)).

  Definition is_zero (x : origin) : bool := match x with Literal 0 => true | _ => false end.

  (** The microcode copies by XOR with zero, and wipes by AND with zero. *)
  Definition computed (steps : Z) (i : instruction) : formula :=
    let a := named (field_a i) in
    let b := named (field_b i) in
    let second := bits 0 1 (field_b i) in
    if multiplies i then Apply (Multiply (is [MUL_LOWER; MUL_UPPER] i) (is [MUL_UPPER] i)) [a; b]
    else if is [FP_ADD_SIGNED] i then Apply AddSigned [a; b; At Digit]
    else if adds i then Apply (Combine (is [FP_SUB; FN_SUB; LESS] i) (is [FN_ADD; FN_SUB] i) (is [LESS] i)) [a; b]
    else if is [XOR] i then if is_zero b then Copy a else Apply Xor [a; b]
    else if is [AND] i then if is_zero b then Copy b else Apply And [a; b]
    else if is [GATHER] i then Apply Gather (At Digit :: map (fun j => named (field_a i + Z.of_nat j)) (seq 0 17))
    else if is [TABLE] i then Apply (Table second) [At Digit]
    else if is [INVERSE] i then Apply (Inverse steps (second =? 1)) [At Inverting; At ModuloN]
    else if is [INPUT] i then Apply (Input (field_b i)) []
    else Copy (At Hash).

  Definition effects (steps : Z) (i : instruction) : list (place * formula) :=
    let a := named (field_a i) in
    let b := named (field_b i) in
    if writes i then [(Register (destination i), computed steps i)]
    else if is [CURSOR] i then [(Cursor, Copy a)]
    else if is [WINDOW] i then [(Digit, Apply Window [a; At Cursor])]
    else if is [COMB] i then [(Digit, Apply Comb [a; At Cursor])]
    else if is [FP_INVERT; FN_INVERT] i then [(Inverting, Copy a); (ModuloN, Copy (Literal (Z.b2z (is [FN_INVERT] i))))]
    else if is [HASH_SET] i then [(Hash, Copy a)]
    else if is [HASH_BLOCK] i then [(Hash, Apply Compress [At Hash; a; b])]
    else if is [REQUIRE] i then [(Outcome, Apply Require [Literal (field_b i); At Outcome; a])]
    else if is [OUTPUT] i then [(Output (field_b i), Copy a)]
    else [].
End Effects.

Section Correct.
  Context (m : machine) (inputs : Z -> Z) (d : data).
  Notation named := (named (constants m)).
  Notation computed := (computed (constants m)).
  Notation effects := (effects (constants m)).

  Definition fetched (x : origin) : Z := match x with At p => content d p | Literal x => x end.

  (** [x] is the formula's value, provided that all it reads has 256 bits. *)
  Definition yields (f : formula) (x : Z) : Prop :=
    match f with
    | Copy y => fits (fetched y) -> x = fetched y
    | Apply s arguments => Forall (fun y => fits y) (map fetched arguments) -> x = meaning m inputs s (map fetched arguments)
    end.

  Lemma named_source r : fetched (named r) = source m d r.
  Proof. unfold Effects.named, source. now destruct (r <? 128). Qed.

  Lemma zero_fetched x : is_zero x = true -> fetched x = 0.
  Proof. now destruct x as [|[]]. Qed.

  Lemma computed_correct steps i : yields (computed steps i) (result m inputs steps i d).
  Proof.
    unfold Effects.computed, result. cbv zeta. rewrite <- !named_source.
    repeat lazymatch goal with |- yields (if ?c then _ else _) _ => destruct c eqn:? end; intros Fit; try reflexivity.
    - rewrite (zero_fetched (named (field_b i))), Z.lxor_0_r by assumption. now apply cut_keeps.
    - now rewrite (zero_fetched (named (field_b i))), Z.land_0_r.
    - apply Forall_inv in Fit. cbn [fetched content] in Fit. unfold meaning. f_equal.
      assert (0 <= index (digit d)) by now apply Z.shiftr_nonneg.
      rewrite map_cons, map_map. cbn [nth tl fetched content]. set (f := fun j => fetched _).
      rewrite (nth_indep _ 0 (f O)), map_nth, seq_nth by (rewrite ?length_map, ?length_seq; lia).
      subst f. cbv beta. do 2 f_equal. lia.
    - unfold meaning. cbn [map nth fetched content]. now destruct (modulo_n d).
    - now apply cut_keeps.
  Qed.

  Theorem effects_correct steps i p :
    match assigned p (effects steps i) with
    | Some f => yields f (content (perform m inputs steps i d) p)
    | None => content (perform m inputs steps i d) p = content d p
    end.
  Proof.
    unfold Effects.effects, perform. cbv zeta. rewrite <- !named_source. pose proof (computed_correct steps i) as Computed.
    revert Computed. generalize (computed steps i) (result m inputs steps i d) (named (field_a i)) (named (field_b i)).
    intros f x a b Computed. unfold writes, multiplies, adds, is. cbn [existsb].
    repeat lazymatch goal with |- context [opcode i =? ?code] =>
      destruct (Z.eqb_spec (opcode i) code) as [E|_];
        [rewrite ?E; repeat lazymatch goal with |- context [code =? ?other] =>
           let known := eval vm_compute in (code =? other) in change (code =? other) with known end|]; cbn [orb andb] end.
    all: destruct p; cbn [assigned same_place content registers cursor digit inverting modulo_n hash outcome outputs].
    all: try destruct (_ =? _); try exact Computed; try reflexivity; intros Fit; try reflexivity.
    all: cbv [meaning absorb map nth fst snd fetched content] in *; symmetry; apply cut_keeps.
    1-3: auto using window_digit_fits, comb_digit_fits, compress_fits.
    unfold require. apply Forall_cons_iff in Fit as [? ?%Forall_inv]. now destruct (_ && _).
  Qed.
End Correct.

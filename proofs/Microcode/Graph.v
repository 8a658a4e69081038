(** A graph of operations in which equal formulas are one node. Nothing is asked of how it was built. *)
From Coq Require Import Bool FMapPositive Lia List ZArith ZifyBool.
From K1 Require Import Microcode.Bits Microcode.Effects Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Inductive atom := Constant (x : Z) | Node (id : positive).
Definition node : Set := symbol * list atom.

Definition same_atom (a b : atom) : {a = b} + {a <> b}.
Proof. decide equality; [apply Z.eq_dec|apply Pos.eq_dec]. Defined.

Definition same_node (a b : node) : {a = b} + {a <> b}.
Proof. decide equality; [apply (list_eq_dec same_atom)|decide equality; apply Z.eq_dec || apply bool_dec]. Defined.

Record graph := { size : positive; nodes : PositiveMap.t node; buckets : PositiveMap.t (list positive) }.

Definition empty : graph := {| size := 1; nodes := PositiveMap.empty _; buckets := PositiveMap.empty _ |}.

Definition key (x : node) : positive :=
  fold_left (fun sum a => match a with Node id => sum + id | Constant _ => sum end%positive) (snd x) 1%positive.

Definition bucket (g : graph) (x : node) : list positive :=
  match PositiveMap.find (key x) (buckets g) with Some ids => ids | None => [] end.

Definition older (id : positive) (a : atom) : bool := match a with Node other => (other <? id)%positive | _ => true end.

(** A node that refers to itself or to a later one counts as absent. *)
Definition definition (g : graph) (id : positive) : option node :=
  match PositiveMap.find id (nodes g) with
  | Some x => if forallb (older id) (snd x) then Some x else None
  | None => None
  end.

(** What a check of two equal values comes to, what a known mask chooses, and a requirement that is repeated. *)
Definition shortcut (g : graph) (x : node) : option atom :=
  match x with
  | (Xor, [a; b]) => if same_atom a b then Some (Constant 0)
                     else if same_atom a (Constant 0) then Some b else if same_atom b (Constant 0) then Some a else None
  | (And, [a; b]) => if same_atom a (Constant 0) then Some a else if same_atom a (Constant (R - 1)) then Some b else None
  | (Require, [code; Node id; condition]) =>
      match definition g id with
      | Some (s, [c; _; d]) => if same_node (s, [c; d]) (Require, [code; condition]) then Some (Node id) else None
      | _ => None
      end
  | _ => None
  end.

Definition lookup (g : graph) (x : node) : option atom :=
  let defines id := match definition g id with Some y => if same_node x y then true else false | None => false end in
  match shortcut g x with Some a => Some a | None => option_map Node (find defines (bucket g x)) end.

Definition insert (g : graph) (x : node) : graph :=
  if lookup g x then g
  else {| size := Pos.succ (size g); nodes := PositiveMap.add (size g) x (nodes g);
          buckets := PositiveMap.add (key x) (size g :: bucket g x) (buckets g) |}.

Fixpoint all_some {A B} (f : A -> option B) (items : list A) : option (list B) :=
  match items with
  | [] => Some []
  | item :: others => match f item, all_some f others with Some x, Some xs => Some (x :: xs) | _, _ => None end
  end.

Lemma all_some_map {A B C} (f : A -> option B) (before : A -> C) (after : B -> C) items results :
  (forall item x, f item = Some x -> before item = after x) -> all_some f items = Some results -> map before items = map after results.
Proof.
  intros Each. revert results. induction items as [|item others IH]; cbn; [now intros ? [= <-]|].
  destruct (f item) eqn:E, (all_some f others); intros ? [= <-]. cbn. now rewrite (Each _ _ E), (IH _ eq_refl).
Qed.

(** What the graph lacks stays a formula, so that building a term never fails. *)
Inductive expression := Atom (a : atom) | Formula (s : symbol) (arguments : list expression).

Definition as_atom (e : expression) : option atom := match e with Atom a => Some a | _ => None end.

Definition build (g : graph) (s : symbol) (arguments : list expression) : expression :=
  match all_some as_atom arguments with
  | Some atoms => match lookup g (s, atoms) with Some a => Atom a | None => Formula s arguments end
  | None => Formula s arguments
  end.

Section Valuation.
  Context (m : machine) (inputs : Z -> Z) (g : graph).

  Fixpoint to_depth (depth : nat) (a : atom) : Z :=
    match a, depth with
    | Constant x, _ => bits 0 256 x
    | Node id, S depth => match definition g id with Some (s, atoms) => meaning m inputs s (map (to_depth depth) atoms) | None => 0 end
    | _, O => 0
    end.

  Definition height (a : atom) : nat := match a with Node id => Pos.to_nat id | Constant _ => O end.
  Definition atom_value (a : atom) : Z := to_depth (height a) a.

  Lemma arguments_lower id s atoms a : definition g id = Some (s, atoms) -> In a atoms -> (height a < Pos.to_nat id)%nat.
  Proof.
    unfold definition. destruct (PositiveMap.find _ _); [|easy]. destruct (forallb _ _) eqn:Older; intros [= ->] Among.
    apply (proj1 (forallb_forall _ _) Older) in Among. destruct a; cbn in *; lia.
  Qed.

  Lemma deep_enough depth : forall other a, (height a <= depth)%nat -> (height a <= other)%nat -> to_depth depth a = to_depth other a.
  Proof.
    induction depth; intros [|other] [x|id]; cbn [height to_depth]; try reflexivity; try lia. intros ? ?.
    destruct (definition g id) as [[s atoms]|] eqn:D; [|reflexivity]. f_equal.
    apply map_ext_in. intros a Lower%(arguments_lower _ _ _ _ D). apply IHdepth; lia.
  Qed.

  Lemma node_value id s atoms : definition g id = Some (s, atoms) -> atom_value (Node id) = meaning m inputs s (map atom_value atoms).
  Proof.
    intros D.
    unfold atom_value at 1. rewrite (deep_enough _ (S (Pos.to_nat id))) by (cbn; lia). cbn [to_depth]. rewrite D. f_equal.
    apply map_ext_in. intros a Lower%(arguments_lower _ _ _ _ D). apply deep_enough; lia.
  Qed.

  Lemma atom_fits a : fits (atom_value a).
  Proof.
    unfold atom_value. destruct (height a), a; cbn [to_depth]; try destruct (definition g _) as [[]|]; apply cut_fits || easy.
  Qed.

  Lemma shortcut_value s atoms a : shortcut g (s, atoms) = Some a -> atom_value a = meaning m inputs s (map atom_value atoms).
  Proof.
    destruct s; try discriminate; destruct atoms as [|u [|v [|w []]]]; try discriminate; try now destruct v.
    all: pose proof (atom_fits u) as U; pose proof (atom_fits v) as V; cbv [shortcut meaning map nth].
    - repeat destruct (same_atom _ _) as [->|_]; intros [= <-]; change (atom_value (Constant 0)) with 0.
      + now rewrite Z.lxor_nilpotent.
      + now rewrite Z.lxor_0_l, cut_keeps.
      + now rewrite Z.lxor_0_r, cut_keeps.
    - repeat destruct (same_atom _ _) as [->|_]; intros [= <-]; [reflexivity|].
      change (atom_value (Constant _)) with (Z.ones 256). rewrite Z.land_comm.
      change (Z.land _ _) with (bits 0 256 (atom_value v)). now rewrite 2 (cut_keeps _ V).
    - destruct v as [|id]; [discriminate|]. destruct (definition g id) as [[s [|c [|o [|d []]]]]|] eqn:D; try discriminate.
      destruct (same_node _ _) as [[= -> -> ->]|]; intros [= <-]. rewrite (node_value _ _ _ D).
      pose proof (atom_fits o) as O. cbv [meaning map nth].
      assert (Fits : forall earlier, fits earlier -> fits (require (atom_value u) earlier (atom_value w)))
        by (intros; unfold require; now destruct (_ && _)).
      rewrite (cut_keeps _ (Fits _ O)), (cut_keeps _ (Fits _ (Fits _ O))). unfold require.
      destruct (bits 0 1 _ =? 0), (atom_value o =? 0) eqn:Fine; cbn [andb]; rewrite ?Fine, ?andb_false_r; try reflexivity.
      now destruct (_ && _).
  Qed.

  Lemma lookup_value s atoms a : lookup g (s, atoms) = Some a -> atom_value a = meaning m inputs s (map atom_value atoms).
  Proof.
    unfold lookup. destruct (shortcut _ _) eqn:Short; [intros [= <-]; now apply shortcut_value|].
    destruct (find _ _) as [id|] eqn:Found; intros [= <-]. apply find_some in Found as [_ Same].
    destruct (definition g id) eqn:D; [|easy]. destruct (same_node _ _) as [<-|]; [|easy]. now apply node_value.
  Qed.

  Fixpoint expression_value (e : expression) : Z :=
    match e with Atom a => atom_value a | Formula s arguments => meaning m inputs s (map expression_value arguments) end.

  Lemma expression_fits e : fits (expression_value e).
  Proof. destruct e; [apply atom_fits|apply cut_fits]. Qed.

  Lemma build_value s arguments : expression_value (build g s arguments) = meaning m inputs s (map expression_value arguments).
  Proof.
    unfold build. destruct (all_some _ _) as [atoms|] eqn:Atoms; [|reflexivity]. destruct (lookup _ _) eqn:Found; [|reflexivity].
    rewrite (all_some_map as_atom _ atom_value _ atoms); [now apply lookup_value|now intros [] ? [= ->]|assumption].
  Qed.
End Valuation.

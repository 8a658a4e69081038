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

Definition lookup (g : graph) (x : node) : option atom :=
  let defines id := match definition g id with Some y => if same_node x y then true else false | None => false end in
  option_map Node (find defines (bucket g x)).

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

  Lemma lookup_value s atoms a : lookup g (s, atoms) = Some a -> atom_value a = meaning m inputs s (map atom_value atoms).
  Proof.
    unfold lookup. destruct (find _ _) as [id|] eqn:Found; intros [= <-]. apply find_some in Found as [_ Same].
    destruct (definition g id) eqn:D; [|easy]. destruct (same_node _ _) as [<-|]; [|easy].
    unfold atom_value at 1. rewrite (deep_enough _ (S (Pos.to_nat id))) by (cbn; lia). cbn [to_depth]. rewrite D. f_equal.
    apply map_ext_in. intros a Lower%(arguments_lower _ _ _ _ D). apply deep_enough; lia.
  Qed.

  Lemma atom_fits a : fits (atom_value a).
  Proof.
    unfold atom_value. destruct (height a), a; cbn [to_depth]; try destruct (definition g _) as [[]|]; apply cut_fits || easy.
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

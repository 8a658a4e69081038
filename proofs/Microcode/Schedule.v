(** The checker for scheduled microcode. It runs a command's trace on unknown operands, and compares
    the dataflow with a reference program's. Order, timing and registers are the scheduler's to choose. *)
From Coq Require Import Bool FMapPositive Lia List ZArith ZifyBool.
From K1 Require Import Microcode.Graph Microcode.Operations.
From K1 Require Import Spec.Commands Spec.Instructions Spec.Numbers Spec.Sequencer.
Import ListNotations.
Local Open Scope Z_scope.

(** The newest first. A place that is absent stores something unknown, and may not be read. *)
Definition state : Set := list (place * atom).

Definition resolve (s : state) (x : origin) : option atom :=
  match x with
  | At p => assigned p s
  | Literal x => if (0 <=? x) && (x <? R) then Some (Constant x) else None
  end.

Definition evaluate (g : graph) (s : state) '((p, f) : place * formula) : option (place * atom) :=
  option_map (pair p) match f with
  | Copy x => resolve s x
  | Apply symbol arguments => match all_some (resolve s) arguments with Some atoms => lookup g (symbol, atoms) | None => None end
  end.

Definition advance (g : graph) (before : option state) (changes : list (place * formula)) : option state :=
  match before with
  | Some s => option_map (fun new => new ++ s) (all_some (evaluate g s) changes)
  | None => None
  end.

Definition first_state : option state := Some [(Outcome, Constant 0)].

(** A first run, of which nothing is proved, collects the nodes. *)
Definition collect '((g, before) : graph * option state) (changes : list (place * formula)) : graph * option state :=
  let g := match before, changes with
           | Some s, [(_, Apply symbol arguments)] =>
               match all_some (resolve s) arguments with Some atoms => insert g (symbol, atoms) | None => g end
           | _, _ => g
           end in
  (g, advance g before changes).

Definition steps_in (g : graph) (operand : expression) (scalar high : bool) : Z :=
  let visit _ (x : node) found :=
    match x, operand with
    | (Inverse steps word, [a; Constant flag]), Atom b =>
        if same_atom a b then if eqb word high && (flag =? Z.b2z scalar) then steps else found else found
    | _, _ => found
    end in
  Z.max 420 (Z.min 2000 (PositiveMap.fold visit (nodes g) 0)).

Definition builder_of (g : graph) : builder :=
  {| term := expression; constant x := Atom (Constant x); applied := build g; read_after := steps_in g |}.

Record report (B : builder) := Report { status : term; results : list term }.
Arguments Report {B}. Arguments status {B}. Arguments results {B}.

Definition describes `{faithful} (r : report B) (expected : answer) : Prop :=
  match expected with
  | Ok numbers => value (status r) = 0 /\ map value (results r) = numbers
  | Refused code => value (status r) = code
  end.

(** The wipe sends zeros through the multiplier and the adder too. *)
Definition zeros {B : builder} : list term := let zero := constant 0 in [zero; zero * zero; zero + zero]%term.

Lemma zeros_value `{faithful} t : In t zeros -> value t = 0.
Proof. intros [<-|[<-|[<-|[]]]]; [|rewrite mul_value|fold (reduce false (constant 0)); rewrite reduce_value]; now rewrite constant_value. Qed.

Definition stores (s : state) (p : place) (e : expression) : bool :=
  match assigned p s, e with Some a, Atom b => if same_atom a b then true else false | _, _ => false end.

Fixpoint hold_outputs (s : state) (first : nat) (expected : list expression) : bool :=
  match expected with [] => true | e :: others => stores s (Output (Z.of_nat first)) e && hold_outputs s (S first) others end.

(** The entry meets no hazard, ends as is [wanted], and zeroes each register that it wrote. *)
Definition ends_as (rom fixed : Z -> Z) (entry : Z) (wanted : graph -> state -> Z -> bool) : bool :=
  match trace rom (Z.to_nat 30000) (fetch_from entry) (empty_scoreboard entry) with
  | None => false
  | Some (program, final) =>
      let changes := map (fun '(i, steps) => effects fixed steps i) program in
      let g := fst (fold_left collect changes (empty, first_state)) in
      let wiped s r := negb ((entry =? WIPE) || (bits r 1 (written final) =? 1))
                       || existsb (stores s (Register r)) (@zeros (builder_of g)) in
      match fold_left (advance g) changes first_state with
      | None => false
      | Some s => wanted g s (given final) && forallb (wiped s) (map Z.of_nat (seq 0 128))
      end
  end.

Definition check (rom fixed : Z -> Z) (command : Z) (reference : forall B, report B) : bool :=
  ends_as rom fixed command (fun g s given =>
    let expected := reference (builder_of g) in
    stores s Outcome (status expected) && hold_outputs s 0 (results expected)
    && (given =? Z.ones (Z.of_nat (result_count command))) && (length (results expected) =? result_count command)%nat).

Section Soundness.
  Context (m : machine) (x : operands) (g : graph).

  Definition tracks (known : option state) (d : data) : Prop :=
    forall s p a, known = Some s -> assigned p s = Some a -> content d p = atom_value m x g a.

  Lemma resolve_value s d : tracks (Some s) d -> forall y a, resolve s y = Some a -> fetched d y = atom_value m x g a.
  Proof.
    intros Tracks [p|number] a; cbn [resolve fetched]; [now apply Tracks|].
    destruct (_ && _) eqn:Fit; intros [= <-]. symmetry. apply cut_keeps. lia.
  Qed.

  Lemma evaluate_value s d p f q a number : tracks (Some s) d -> evaluate g s (p, f) = Some (q, a) ->
    q = p /\ (yields m x d f number -> number = atom_value m x g a).
  Proof.
    intros Tracks. pose proof (resolve_value s d Tracks) as Resolved. destruct f as [y|symbol arguments]; cbn [evaluate yields].
    - destruct (resolve s y) eqn:E; intros [= <- ->]. rewrite (Resolved _ _ E). auto using atom_fits.
    - destruct (all_some _ _) eqn:E; [|easy]. destruct (lookup _ _) eqn:Found; intros [= <- ->].
      rewrite (all_some_map _ _ _ _ _ Resolved E), (lookup_value m x g _ _ _ Found).
      split; [reflexivity|]. intros ->; [reflexivity|]. apply Forall_map, Forall_forall. auto using atom_fits.
  Qed.

  Lemma advance_tracks known d steps i : tracks known d -> tracks (advance g known (effects (constants m) steps i)) (perform m x steps i d).
  Proof.
    intros Tracks after p a. destruct known as [s|]; [|easy]. cbn [advance].
    destruct (all_some _ _) as [new|] eqn:New; intros [= <-]. generalize (effects_correct m x d steps i p).
    revert new New. induction (effects (constants m) steps i) as [|[q f] others IH]; cbn [all_some assigned].
    { intros ? [= <-] ->. now apply Tracks. }
    destruct (evaluate g s (q, f)) as [[q' b]|] eqn:E, (all_some _ others); intros ? [= <-].
    destruct (evaluate_value _ _ _ _ _ _ (content (perform m x steps i d) p) Tracks E) as [-> Value].
    cbn [app assigned]. destruct (same_place p q); [|now apply IH]. now intros ->%Value [= ->].
  Qed.

  Lemma run_tracks program : forall known d, tracks known d ->
    tracks (fold_left (advance g) (map (fun '(i, steps) => effects (constants m) steps i) program) known)
           (fold_left (fun d '(i, steps) => perform m x steps i d) program d).
  Proof. induction program as [|[i steps] later IH]; cbn [map fold_left]; auto using advance_tracks. Qed.

  Lemma stores_value s d p e : tracks (Some s) d -> stores s p e = true -> content d p = expression_value m x g e.
  Proof.
    intros Tracks. unfold stores. destruct (assigned p s) eqn:E, e; try easy.
    destruct (same_atom _ _) as [->|]; [|easy]. intros _. now apply (Tracks s).
  Qed.

  Lemma outputs_value s d expected : tracks (Some s) d -> forall first, hold_outputs s first expected = true ->
    map (fun j => outputs d (Z.of_nat j)) (seq first (length expected)) = map (expression_value m x g) expected.
  Proof.
    intros Tracks. induction expected; [reflexivity|]. intros first [First%(stores_value s d) Others]%andb_prop; [|assumption].
    cbn [length seq map]. f_equal; auto.
  Qed.

  Definition valuation (Units : units_correct m) : faithful (builder_of g) m x.
  Proof.
    refine (Build_faithful (builder_of g) m x (expression_value m x g) (expression_fits m x g) (fun _ => eq_refl)
                           (build_value m x g) _ (proj2_sig x) Units).
    abstract (intros; cbn [read_after builder_of]; unfold steps_in; lia).
  Defined.
End Soundness.

Lemma ends_as_sound m entry wanted (x : operands) : units_correct m -> ends_as (microcode m) (constants m) entry wanted = true ->
  exists program final g s,
    trace (microcode m) (Z.to_nat 30000) (fetch_from entry) (empty_scoreboard entry) = Some (program, final)
    /\ wanted g s (given final) = true
    /\ forall before, outcome before = 0 ->
       let after := fold_left (fun d '(i, steps) => perform m x steps i d) program before in
       tracks m x g (Some s) after
       /\ forall r, 0 <= r < 128 -> entry = WIPE \/ bits r 1 (written final) = 1 -> registers after r = 0.
Proof.
  intros Units. unfold ends_as. destruct (trace _ _ _ _) as [[program final]|]; [|discriminate].
  cbv zeta. generalize (fst (fold_left collect (map (fun '(i, steps) => effects (constants m) steps i) program) (empty, first_state))).
  intros g. destruct (fold_left (advance g) _ _) as [s|] eqn:Run; [|discriminate]. intros [Wanted Wiped]%andb_prop.
  exists program, final, g, s. split; [reflexivity|]. split; [exact Wanted|]. intros before Fresh.
  assert (Tracks : tracks m x g first_state before) by (intros ? [] a [= <-] [= <-]; exact Fresh).
  apply (run_tracks m x g program) in Tracks. rewrite Run in Tracks. split; [exact Tracks|].
  intros r Range Written. rewrite forallb_forall in Wiped. specialize (Wiped r).
  apply orb_prop in Wiped as [Spared|(t & Zero & Held)%existsb_exists]; [lia| |].
  - exact (eq_trans (stores_value _ _ _ _ _ _ _ Tracks Held) (@zeros_value _ _ _ (valuation m x g Units) t Zero)).
  - apply in_map_iff. exists (Z.to_nat r). rewrite in_seq. lia.
Qed.

Theorem check_sound m command reference x expected : units_correct m -> check (microcode m) (constants m) command reference = true ->
  (forall B (V : faithful B m (operand x)), describes (reference B) expected) -> answers m command x expected.
Proof.
  intros Units (program & final & g & s & Traced & Checked & Ends)%(ends_as_sound _ _ _ x Units) Reference.
  exists program, final. split; [exact Traced|]. clear Traced. cbv zeta in Checked.
  apply andb_prop in Checked as [[[Status Outputs]%andb_prop Given%Z.eqb_eq]%andb_prop Count%Nat.eqb_eq].
  split; [exact Given|]. intros before [Tracks Wiped]%Ends. split; [|exact Wiped].
  apply (stores_value _ _ _ _ _ _ _ Tracks) in Status. apply (outputs_value _ _ _ _ _ _ Tracks) in Outputs.
  specialize (Reference _ (valuation m x g Units)).
  destruct expected; [|exact (eq_trans Status Reference)]. destruct Reference as [Zero <-].
  cbn [reports]. rewrite <- Count. exact (conj (eq_trans Status Zero) Outputs).
Qed.

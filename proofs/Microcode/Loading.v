(** Only a key that the microcode has accepted gets into a slot. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Microcode.Runs Spec.Checked Spec.Commands Spec.Ecdsa Spec.History.
From K1 Require Import Spec.Secp256k1 Spec.Slots.
Import ListNotations.
Local Open Scope Z_scope.

Definition valid (s : slot) : Prop := if loaded s then is_scalar (key s) = true else s = empty_slot.

Lemma inputs_fit e s : valid s -> forall name, 0 <= inputs_of e s name < R.
Proof.
  unfold valid, inputs_of, is_scalar. intros Valid name.
  destruct (name =? SLOT_KEY); [|apply (proj2_sig (buffers e))].
  destruct (loaded s); [|now rewrite Valid]. assert (n < R) by reflexivity. lia.
Qed.

Lemma admitted_key c s whole : valid s -> refusal c s whole = 0 -> uses_key (code c) = true ->
  is_scalar (key s) = true.
Proof.
  unfold valid, refusal. destruct (loaded s); [easy|]. intros _ Accepted Uses.
  destruct (Z.eqb_spec (code c) VERIFY) as [E|_]; [now rewrite E in Uses|].
  destruct (Z.eqb_spec (code c) VERIFY_LOW_S) as [E|_]; [now rewrite E in Uses|].
  rewrite Uses in Accepted. now destruct (_ <=? _), (_ =? LOAD_KEY), whole.
Qed.

Definition has_microcode (command : Z) : bool :=
  (command =? VERIFY) || (command =? VERIFY_LOW_S) || uses_key command || (command =? LOAD_KEY).

Lemma admitted_code c s whole : refusal c s whole = 0 -> code c =? ERASE_KEY = false ->
  has_microcode (code c) = true.
Proof.
  unfold refusal, has_microcode. intros Accepted Erases. rewrite Erases in Accepted.
  destruct (_ || (_ =? VERIFY_LOW_S)); [easy|]. now destruct (uses_key _), (_ =? LOAD_KEY).
Qed.

Lemma slot_stays_valid c outcome staged number s :
  (outcome = 0 -> code c = LOAD_KEY -> is_scalar staged = true) ->
  valid s -> valid (slot_after c outcome staged number s).
Proof.
  intros Accepted Valid. unfold slot_after. destruct s.
  destruct (Z.eqb_spec outcome 0), (Z.eqb_spec (code c) LOAD_KEY), (_ =? ERASE_KEY), (_ =? number);
    exact Valid || reflexivity || now apply Accepted.
Qed.

Section Machine.
  Context (m : Instructions.machine).
  Context (Loads : forall x : operands,
             answers m LOAD_KEY x (if is_scalar (x KEY) then Ok [] else Refused BAD_KEY)).
  Context (Answers : forall command (x : operands), has_microcode command = true ->
             (uses_key command = true -> is_scalar (x SLOT_KEY) = true) ->
             exists expected, answers m command x expected).

  Lemma command_ends e s : valid s -> exists outcome, outcome_of m e s = Some outcome /\
    (outcome = 0 -> code (requested e) = LOAD_KEY -> is_scalar (buffers e KEY) = true).
  Proof.
    intros Valid. unfold outcome_of, run_twice.
    destruct (Z.eqb_spec (refusal (requested e) s (key_is_whole e)) 0) as [Accepted|Refused].
    2:{ eexists. now split. }
    destruct (_ =? ERASE_KEY) eqn:Erases.
    { eexists. split; [reflexivity|]. intros _ E. now rewrite E in Erases. }
    destruct (aborted e); [now exists ABORTED|]. cbv [negb orb].
    pose (x := exist _ (inputs_of e s) (inputs_fit e s Valid) : operands).
    change (inputs_of e s) with (operand x). change (buffers e KEY) with (x KEY).
    destruct (Answers _ x (admitted_code _ _ _ Accepted Erases) (admitted_key _ _ _ Valid Accepted))
      as [expected Answer].
    destruct (answers_run _ _ _ _ (held_before e) Answer) as (first & First & _).
    destruct (answers_run _ _ _ _ (held_between e) Answer) as (second & -> & _). rewrite First.
    destruct (signs _ && _) eqn:Twice; (eexists; split; [reflexivity|]); intros Zero E.
    { now rewrite E in Twice. }
    destruct (answers_run _ _ _ _ (held_before e) (Loads x)) as (same & Same & Report).
    rewrite <- E, First in Same. injection Same as <-.
    destruct (is_scalar (x KEY)); [reflexivity|]. now rewrite Zero in Report.
  Qed.

  Lemma always_valid history :
    exists slots, slots_after m history = Some slots /\ forall number, valid (slots number).
  Proof.
    induction history as [|e earlier (slots & Earlier & Valid)]; [now exists (fun _ => empty_slot)|].
    cbn [slots_after]. rewrite Earlier.
    destruct (command_ends e _ (Valid (named (requested e)))) as (outcome & -> & Accepted).
    eexists. split; [reflexivity|]. intros number. now apply slot_stays_valid.
  Qed.

  Theorem slots_hold_scalars history : exists slots, slots_after m history = Some slots
    /\ (forall number, loaded (slots number) = true -> is_scalar (key (slots number)) = true)
    /\ forall e, let c := requested e in let s := slots (named c) in
       uses_key (code c) = true -> refusal c s (key_is_whole e) = 0 ->
       exists x : operands, operand x = inputs_of e s /\ is_scalar (x SLOT_KEY) = true.
  Proof.
    destruct (always_valid history) as (slots & After & Valid). exists slots. repeat apply conj.
    - exact After.
    - intros number Loaded. specialize (Valid number). unfold valid in Valid.
      now rewrite Loaded in Valid.
    - intros e c s Uses Accepted. exists (exist _ _ (inputs_fit e s (Valid _))).
      exact (conj eq_refl (admitted_key _ _ _ (Valid _) Accepted Uses)).
  Qed.

  (** The theorem is not about slots that stay empty. *)
  Lemma loads_a_key (x : operands) d : is_scalar (x KEY) = true ->
    let e := Build_event (Build_request LOAD_KEY 2 true false true) x true d d false in
    option_map (fun slots => slots 2) (slots_after m [e])
    = Some (Build_slot (x KEY) true true false true).
  Proof.
    intros Scalar e. pose (y := exist _ _ (inputs_fit e empty_slot eq_refl) : operands).
    destruct (answers_run _ _ _ _ d (Loads y)) as (ended & Run & Report).
    change (y KEY) with (x KEY) in Report. rewrite Scalar in Report. cbn [slots_after].
    change (outcome_of m e empty_slot) with (option_map reported (run_once m LOAD_KEY y d)).
    rewrite Run. cbn [option_map]. now rewrite (proj1 Report).
  Qed.
End Machine.

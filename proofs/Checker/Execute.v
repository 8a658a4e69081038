(** Run a function on symbolic words, through every case of the carries that it branches on. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Checker.Facts Checker.Polynomial Checker.Word Checker.WordSoundness.
From K1 Require Import Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

(** More than the divisions and case splits that any one step asks for. *)
Definition tries : nat := 100.

Fixpoint explore (f : function) (known : facts) (arguments : list word)
    (continue : facts -> list word -> bool) : bool :=
  let 'Function widths code := f in
  if (length widths =? length arguments)%nat && forallb (Z.leb 0) widths
  then explore_statements code known
         (map (fun '(width, w) => narrow width w) (combine widths arguments)) continue
  else false
with explore_statements (code : statements) (known : facts) (variables : list word)
    (continue : facts -> list word -> bool) : bool :=
  match code with
  | Assign width value rest =>
      resolve tries known (fun known => assign known variables width value)
        (fun known w => explore_statements rest known (variables ++ [w]) continue)
  | Call callee arguments rest =>
      explore callee known (map (fetch known variables) arguments)
        (fun known results => explore_statements rest known (variables ++ results) continue)
  | Return results => continue known (map (fetch known variables) results)
  end.

Scheme function_induction := Induction for function Sort Prop
with statements_induction := Induction for statements Sort Prop.

(** If the walk says yes, then so did [continue], in a case that the real values fall in. *)
Definition follows (walk : facts -> list word -> (facts -> list word -> bool) -> bool)
    (meaning : list Z -> list Z) : Prop :=
  forall known (P : valuation -> Prop) words zs continue,
    witnessed known (fun v => P v /\ Forall2 (represents v) words zs) ->
    walk known words continue = true ->
    exists known' results, continue known' results = true
      /\ witnessed known' (fun v => P v /\ Forall2 (represents v) results (meaning zs)).

Lemma fetch_all known (P : valuation -> Prop) words zs operands :
  witnessed known (fun v => P v /\ Forall2 (represents v) words zs) ->
  witnessed known (fun v => (P v /\ Forall2 (represents v) words zs)
    /\ Forall2 (represents v) (map (fetch known words) operands) (map (read zs) operands)).
Proof.
  intros [v W]. exists v. intros v' A. destruct (W v' A) as (Hknown & HP & H).
  do 2 (split; [easy|]). induction operands; cbn; auto using fetch_sound.
Qed.

Theorem explore_sound f : follows (explore f) (run f).
Proof.
  induction f using function_induction
    with (P0 := fun code => follows (explore_statements code) (execute code));
    intros known P words zs continue W; cbn [explore explore_statements run execute].
  - destruct (_ && _) eqn:E; [|easy]. apply andb_true_iff in E as [Hlength Hwidths].
    replace (length zs) with (length words).
    2:{ destruct W as [v W]. eapply Forall2_length, (W v). easy. }
    rewrite Hlength. apply IHf. eapply witnessed_weaken; [exact W|]. intros v [HP H]. split; [easy|].
    clear - H Hwidths. revert parameter_widths Hwidths.
    induction H; intros [|width widths]; cbn; auto.
    intros [?%Z.leb_le ?]%andb_true_iff. auto using narrow_sound.
  - intros H. eapply resolve_sound in H as (known' & w & H & W'); [| |exact W].
    2:{ intros known' v Hknown [_ Hwords]. apply assign_sound; eassumption. }
    eapply IHf; [|exact H]. eapply witnessed_weaken; [exact W'|].
    intros v [[HP Hwords] Hw]. auto using Forall2_app.
  - intros H. eapply IHf in H as (known' & results & H & W'); [|apply fetch_all, W].
    eapply IHf0; [|exact H]. eapply witnessed_weaken; [exact W'|].
    intros v [[HP Hwords] Hresults]. auto using Forall2_app.
  - intros H. do 2 eexists. split; [exact H|]. eapply witnessed_weaken; [apply fetch_all, W|].
    cbn. intros v [[HP _] Hresults]. split; eassumption.
Qed.

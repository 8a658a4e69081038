(** A netlist gives the values of the terms that its unwrapped outputs match. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Translation.Bounds Translation.Netlist Translation.Terms Translation.Unwrap.
Import ListNotations.
Local Open Scope Z_scope.

Scheme Equality for cell.

Definition pairwise {A B} (holds : A -> B -> bool) := fix each (xs : list A) (ys : list B) : bool :=
  match xs, ys with
  | [], [] => true
  | x :: xs, y :: ys => holds x y && each xs ys
  | _, _ => false
  end.

Lemma pairwise_sound {A B C} holds (f : A -> C) (g : B -> C) xs :
  Forall (fun x => forall y, holds x y = true -> f x = g y) xs ->
  forall ys, pairwise holds xs ys = true -> map f xs = map g ys.
Proof. induction 1; intros []; try easy. intros [First Rest]%andb_prop. cbn. f_equal; auto. Qed.

(** Equal, but that [s] may have cuts which are [harmless]. *)
Fixpoint same (harmless : positive -> signal -> bool) (s t : signal) : bool :=
  match s, t with
  | Constant x, Constant y => x =? y
  | Open f xs, Open g ys => (f =? g)%positive && pairwise (same harmless) xs ys
  | Cell f a b, Cell g c d => cell_beq f g && same harmless a c && same harmless b d
  | Mux x a b, Mux y c d => same harmless x y && same harmless a c && same harmless b d
  | Bits false width a, Bits false other b => (width =? other)%positive && same harmless a b
  | Bits false width a, _ => harmless width a && same harmless a t
  | _, _ => false
  end.

(** That [a] has at most [width] bits is one of the conditions that [fits] joins. *)
Fixpoint promises (fits : signal) (width : positive) (a : signal) : bool :=
  match fits with
  | Cell logic_and first second => promises first width a || promises second width a
  | Cell eq (Cell sshr b (Constant places)) (Constant 0) => (places =? Zpos width) && same (fun _ _ => false) a b
  | _ => false
  end.

(** Whether each output matches its term. *)
Definition verdicts (n : netlist) (terms : list numbers) : list bool :=
  let known := unwrap_all (port_width n) (drivers n) in
  let whole s := option_map (fun f => core (settled f)) (unwrap (port_width n) known s) in
  let harmless := match whole (fits n) with Some fits => promises fits | None => fun _ _ => false end in
  let matches s t := match whole s with Some s => same harmless s t | None => false end in
  map (fun '(port, t) => pairwise matches port (signals (port_width n) t)) (combine (ports n) terms).

Section Sound.
  Variables (opened : positive -> list Z -> Z) (nets : positive -> Z).
  Local Notation value := (value opened nets).
  Definition is_harmless (harmless : positive -> signal -> bool) : Prop :=
    forall width a, harmless width a = true -> low_bits false (Zpos width) (value a) = value a.

  Lemma same_sound harmless s : is_harmless harmless -> forall t, same harmless s t = true -> value s = value t.
  Proof.
    intros Harmless. induction s as [| |name arguments Each|[] width a Inner| |] using signal_induction;
      intros [| | |[]| |]; cbn [same]; try discriminate; rewrite ?andb_true_iff, ?Pos.eqb_eq;
      try (intros [Cut%Harmless Same%Inner]; exact (eq_trans Cut Same)); cbn [Netlist.value].
    - apply Z.eqb_eq.
    - intros [-> Same]. f_equal. exact (pairwise_sound _ _ _ _ Each _ Same).
    - intros [-> ->%Inner]. reflexivity.
    - intros [[->%internal_cell_dec_bl ->%IHs1] ->%IHs2]. reflexivity.
    - intros [[->%IHs1 ->%IHs2] ->%IHs3]. reflexivity.
  Qed.

  Lemma promises_sound fits : value fits <> 0 -> is_harmless (promises fits).
  Proof.
    induction fits as [| | | |[] first First second Second|]; intros Holds width' a; try discriminate; cbn [promises].
    - destruct first as [| | | |[] b []|]; try discriminate. destruct second as [[]| | | | |]; try discriminate.
      intros [->%Z.eqb_eq Same]%andb_prop. apply same_sound in Same; [|discriminate]. rewrite Same.
      apply low_bits_all, within_range. rewrite Z.sub_0_r. apply above; [lia|].
      cbn [Netlist.value apply] in Holds. destruct (Z.eqb_spec (Z.shiftr (value b) (Zpos width')) 0); easy.
    - cbn [Netlist.value apply] in Holds. intros [Promised|Promised]%orb_prop; [apply First|apply Second]; try exact Promised;
        intros Zero; rewrite Zero, ?andb_false_r in Holds; easy.
  Qed.
End Sound.

Theorem by_verdicts n terms opened numbers :
  (length (ports n) =? length terms)%nat && forallb (fun verdict => verdict) (verdicts n terms) = true ->
  map (numbers_of opened) terms = numbers -> gives n opened numbers.
Proof.
  intros [Count%Nat.eqb_eq Matched]%andb_prop <- Ports nets Driven Fits. unfold verdicts in Matched.
  pose proof (fun s f Found => proj2 (unwrap_sound _ _ _ Ports _ s (unwrap_all_sound _ _ _ Ports _ Driven) f Found)) as Exact.
  set (harmless := match option_map _ (unwrap _ _ (fits n)) with Some _ => _ | None => _ end) in Matched.
  assert (Harmless : is_harmless opened nets harmless).
  { subst harmless. destruct (unwrap _ _ (fits n)) eqn:Found; [|discriminate].
    apply promises_sound. rewrite (Exact _ _ Found). exact Fits. }
  clearbody harmless. revert terms Count Matched.
  induction (ports n) as [|port rest Rest]; intros [|t terms] Count; try easy. injection Count as Count.
  cbn [combine map forallb]. intros [First Others]%andb_prop. f_equal; [|exact (Rest _ Count Others)].
  rewrite <- (signals_sound _ _ nets Ports). revert First. apply pairwise_sound, Forall_forall. intros s _ wanted.
  destruct (unwrap _ _ s) eqn:Found; [|discriminate]. rewrite <- (Exact _ _ Found). apply same_sound, Harmless.
Qed.

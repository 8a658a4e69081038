(** Follow a netlist's nets, and drop each cut to a width that provably loses nothing. *)
From Coq Require Import Bool FMapPositive Lia List ZArith.
From K1 Require Import Checker.Interval Translation.Bounds Translation.Netlist.
Import ListNotations.
Local Open Scope Z_scope.
Local Arguments range : simpl never.

Local Notation "'do' x <- first ; rest" := (match first with Some x => rest | None => None end)
  (at level 200, x pattern, first at level 100, right associativity).

Lemma signal_induction (P : signal -> Prop) :
  (forall number, P (Constant number)) -> (forall name, P (Net name)) ->
  (forall name arguments, Forall P arguments -> P (Open name arguments)) ->
  (forall signed width whole, P whole -> P (Bits signed width whole)) ->
  (forall kind a b, P a -> P b -> P (Cell kind a b)) ->
  (forall select a b, P select -> P a -> P b -> P (Mux select a b)) -> forall s, P s.
Proof.
  intros constant net open bits cell mux. fix again 1. intros [| |name arguments| | |].
  - apply constant.
  - apply net.
  - apply open. induction arguments; constructor; [apply again|assumption].
  - apply bits; apply again.
  - apply cell; apply again.
  - apply mux; apply again.
Qed.

(** A [core] within its [span], perhaps [cut]. A later cut to fewer bits undoes that one. *)
Record form := Form { core : signal; span : interval; cut : option (bool * positive) }.

Definition settled (f : form) : form :=
  match cut f with
  | Some (signed, width) => Form (Bits signed width (core f)) (range signed width) None
  | None => f
  end.

Definition cut_to (signed : bool) (width : positive) (f : form) : form :=
  let f := match cut f with Some (_, more) => if (width <=? more)%positive then f else settled f | None => f end in
  Form (core f) (span f) (if inside (span f) (range signed width) then None else Some (signed, width)).

Definition cell_of (kind : cell) (a b : form) : option form :=
  let kept := do i <- bounds kind (span a) (span b); Some (Form (Cell kind (core a) (core b)) i None) in
  match kind, core b with
  | pos, _ => Some (Form (core a) (span a) None)
  | ne, Constant 0 => if inside (span a) (Interval 0 1) then Some (Form (core a) (span a) None) else kept
  | _, _ => kept
  end.

Section Unwrap.
  Variable widths : positive -> positive.

  Fixpoint unwrap (known : PositiveMap.t form) (s : signal) : option form :=
    let whole s := option_map settled (unwrap known s) in
    match s with
    | Constant number => Some (Form s (point number) None)
    | Net name => PositiveMap.find name known
    | Open name arguments =>
        do arguments <- fold_right (fun s rest => do f <- whole s; do rest <- rest; Some (core f :: rest)) (Some []) arguments;
        Some (Form (Open name arguments) (range false (widths name)) None)
    | Bits signed width s => option_map (cut_to signed width) (unwrap known s)
    | Cell kind a b => do a <- whole a; do b <- whole b; cell_of kind a b
    | Mux select a b =>
        do select <- whole select; do a <- whole a; do b <- whole b;
        Some (Form (Mux (core select) (core a) (core b)) (hull (span a) (span b)) None)
    end.

  Definition unwrap_all (drivers : list (positive * signal)) : PositiveMap.t form :=
    fold_left (fun known '(name, driver) =>
      match unwrap known driver with Some f => PositiveMap.add name f known | None => known end)
      drivers (PositiveMap.empty form).

  Variables (opened : positive -> list Z -> Z) (nets : positive -> Z).
  Hypothesis ports_fit : forall name arguments, 0 <= opened name arguments < 2 ^ Zpos (widths name).
  Local Notation value := (value opened nets).

  Definition means (f : form) (x : Z) : Prop := within (span f) (value (core f)) /\ value (core (settled f)) = x.
  Definition is_exactly (f : form) (x : Z) : Prop := within (span f) x /\ value (core f) = x.

  Lemma settled_sound f x : means f x -> is_exactly (settled f) x.
  Proof. destruct f as [s i [[signed width]|]]; intros [Within <-]; split; try reflexivity; [apply low_bits_within|exact Within]. Qed.

  Lemma cut_sound signed width f x : means f x -> means (cut_to signed width f) (low_bits signed (Zpos width) x).
  Proof.
    intros Means. unfold cut_to. set (g := match cut f with Some _ => _ | None => _ end).
    assert (within (span g) (value (core g)) /\ low_bits signed (Zpos width) (value (core g)) = low_bits signed (Zpos width) x)
      as [Within <-].
    { subst g. destruct f as [s i [[inner more]|]], Means as [Within <-]; cbn [cut]; [|auto].
      destruct (Pos.leb_spec width more); split; [exact Within| |apply low_bits_within|reflexivity].
      symmetry. apply low_bits_twice. lia. }
    split; [exact Within|]. cbv zeta. destruct (inside _ _) eqn:Inside; [|reflexivity].
    symmetry. exact (low_bits_all _ _ _ (within_inside _ _ _ Inside Within)).
  Qed.

  Lemma cell_sound kind a b f x y : cell_of kind a b = Some f -> is_exactly a x -> is_exactly b y -> means f (apply kind x y).
  Proof.
    intros Found [A <-] [B <-]. unfold cell_of in Found. set (kept := do _ <- bounds kind _ _; _) in Found.
    assert (Kept : kept = Some f -> means f (apply kind (value (core a)) (value (core b)))).
    { subst kept. destruct (bounds _ _ _) eqn:Bounds; intros [= <-]. exact (conj (within_bounds _ _ _ _ _ _ Bounds A B) eq_refl). }
    clearbody kept. destruct kind; auto; [injection Found as <-; exact (conj A eq_refl)|].
    destruct (core b) as [[]| | | | |]; auto. destruct (inside _ _) eqn:Flag; auto.
    injection Found as <-. split; [exact A|]. apply (within_inside _ _ _ Flag) in A. destruct A as [Low High]. cbn in Low, High |- *.
    destruct (Z.eqb_spec (value (core a)) 0); cbn; lia.
  Qed.

  Definition is_right (known : PositiveMap.t form) : Prop :=
    forall name f, PositiveMap.find name known = Some f -> means f (nets name).

  Lemma unwrap_sound known s : is_right known -> forall f, unwrap known s = Some f -> means f (value s).
  Proof.
    intros Known. induction s as [|name|name arguments Each| | |] using signal_induction; cbn [unwrap]; intros f.
    - intros [= <-]. exact (conj (within_point _) eq_refl).
    - apply Known.
    - destruct (fold_right _ _ _) as [cores|] eqn:Cores; intros [= <-].
      split; [apply within_range; rewrite Z.sub_0_r; apply ports_fit|]. cbn. f_equal.
      revert cores Cores. induction Each as [|s rest First _ Rest]; cbn [fold_right]; intros cores; [intros [= <-]; reflexivity|].
      destruct (unwrap known s) as [f|]; [|discriminate]. destruct (fold_right _ _ _); intros [= <-]. cbn [map].
      f_equal; [apply First|apply Rest]; reflexivity.
    - destruct (unwrap known s); intros [= <-]. apply cut_sound. auto.
    - destruct (unwrap known s1), (unwrap known s2); try discriminate. intros Found.
      apply (cell_sound _ _ _ _ _ _ Found); apply settled_sound; auto.
    - destruct (unwrap known s1), (unwrap known s2), (unwrap known s3); intros [= <-].
      destruct (settled_sound _ _ (IHs1 _ eq_refl)) as [_ Select], (settled_sound _ _ (IHs2 _ eq_refl)) as [A WhenSet],
        (settled_sound _ _ (IHs3 _ eq_refl)) as [B WhenClear].
      unfold means, within in *. cbn [core span settled cut Netlist.value hull lower upper].
      rewrite Select, WhenSet, WhenClear. destruct (_ =? 0); lia.
  Qed.

  Lemma unwrap_all_sound drivers :
    (forall name driver, In (name, driver) drivers -> nets name = value driver) -> is_right (unwrap_all drivers).
  Proof.
    unfold unwrap_all. induction drivers as [|[name driver] earlier Earlier] using rev_ind; intros Driven other f.
    - cbn [fold_left]. rewrite PositiveMap.gempty. discriminate.
    - specialize (Earlier (fun name driver Listed => Driven name driver (in_or_app _ _ _ (or_introl Listed)))).
      rewrite fold_left_app. cbn [fold_left]. destruct (unwrap _ driver) eqn:Found; [|apply Earlier].
      destruct (Pos.eq_dec other name) as [->|Other]; [|rewrite PositiveMap.gso by exact Other; apply Earlier].
      rewrite PositiveMap.gss, (Driven name driver (in_elt _ _ _)). intros [= <-]. exact (unwrap_sound _ _ Earlier _ Found).
  Qed.
End Unwrap.

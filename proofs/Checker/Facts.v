(** What the checker knows about its variables, and the two ways in which it learns more: by naming
    the quotient and remainder of a division, and by trying both values of a carry. *)
From Coq Require Import Bool FMapPositive Lia List ZArith.
From K1 Require Import Checker.Interval Checker.Polynomial.
Import ListNotations.
Local Open Scope Z_scope.

Record division := Division {
  dividend : polynomial;
  dividend_range : interval;
  places : Z;
  quotient_variable : positive;
}.

Definition remainder_variable (d : division) : positive := Pos.succ (quotient_variable d).

Record facts := Facts {
  unused : positive;  (** this variable and all later ones are free *)
  ranges : PositiveMap.t interval;
  divisions : list division;  (** the newest first *)
}.

Definition range (known : facts) (x : positive) : option interval := PositiveMap.find x (ranges known).

Definition division_holds (v : valuation) (d : division) : Prop :=
  0 <= places d
  /\ within (dividend_range d) (value v (dividend d))
  /\ v (quotient_variable d) = value v (dividend d) / 2 ^ places d
  /\ v (remainder_variable d) = value v (dividend d) mod 2 ^ places d.

Definition ranges_hold (v : valuation) (map : PositiveMap.t interval) : Prop :=
  forall x i, PositiveMap.find x map = Some i -> within i (v x).

Definition holds (v : valuation) (known : facts) : Prop :=
  ranges_hold v (ranges known) /\ Forall (division_holds v) (divisions known).

(** The facts and [P] are true of some valuation, whatever it gives the free variables. *)
Definition witnessed (known : facts) (P : valuation -> Prop) : Prop :=
  exists v, forall v', agree (unused known) v v' -> holds v' known /\ P v'.

Lemma witnessed_weaken known (P Q : valuation -> Prop) :
  witnessed known P -> (forall v, P v -> Q v) -> witnessed known Q.
Proof. intros [v W] H. exists v. intros v' A. destruct (W v' A). auto. Qed.

Lemma ranges_hold_empty v : ranges_hold v (PositiveMap.empty _).
Proof. intros x i. now rewrite PositiveMap.gempty. Qed.

Lemma ranges_hold_add v x i map :
  within i (v x) -> ranges_hold v map -> ranges_hold v (PositiveMap.add x i map).
Proof.
  intros Hx H y j. destruct (Pos.eq_dec y x) as [->|Hne].
  - rewrite PositiveMap.gss. now intros [= <-].
  - rewrite PositiveMap.gso by easy. apply H.
Qed.

(** Bounds on a polynomial, term by term. *)
Fixpoint monomial_range (known : facts) (m : monomial) : option interval :=
  match m with
  | [] => Some (point 1)
  | x :: m =>
      match range known x, monomial_range known m with
      | Some i, Some j => Some (times j i)
      | _, _ => None
      end
  end.

Fixpoint polynomial_range (known : facts) (p : polynomial) : option interval :=
  match p with
  | [] => Some (point 0)
  | (m, c) :: p =>
      match monomial_range known m, polynomial_range known p with
      | Some i, Some j => Some (plus (stretch c i) j)
      | _, _ => None
      end
  end.

Lemma monomial_range_sound v known m :
  holds v known -> forall i, monomial_range known m = Some i -> within i (monomial_value v m).
Proof.
  intros [H _]. induction m as [|x m IH]; cbn [monomial_range]; intros k E.
  - injection E as <-. apply within_point.
  - destruct (range known x) eqn:Ex, (monomial_range known m); try easy. injection E as <-.
    change (monomial_value v (x :: m)) with (v x * monomial_value v m). rewrite Z.mul_comm.
    apply within_times; auto.
Qed.

Lemma polynomial_range_sound v known p :
  holds v known -> forall i, polynomial_range known p = Some i -> within i (value v p).
Proof.
  intros H. induction p as [|[m c] p IH]; cbn [polynomial_range value]; intros k E.
  - injection E as <-. apply within_point.
  - destruct (monomial_range known m) eqn:Em, (polynomial_range known p); try easy.
    injection E as <-. eauto using within_plus, within_stretch, monomial_range_sound.
Qed.

(** Record that a division's quotient lies in [q], and what follows for its remainder. *)
Definition bound_division (d : division) (q : interval) (map : PositiveMap.t interval) :=
  PositiveMap.add (quotient_variable d) q
    (PositiveMap.add (remainder_variable d) (remainders (places d) (dividend_range d) q) map).

Lemma bound_division_sound v d q map :
  division_holds v d -> within q (v (quotient_variable d)) -> ranges_hold v map ->
  ranges_hold v (bound_division d q map).
Proof.
  intros (Hk & Hd & Eq & Er) Hq H. repeat apply ranges_hold_add; try easy.
  rewrite Er. apply within_remainders; congruence.
Qed.

Definition define (known : facts) (p : polynomial) (i : interval) (k : Z) : facts :=
  let d := Division p i k (unused known) in
  Facts (unused known + 2) (bound_division d (quotients k i) (ranges known)) (d :: divisions known).

Lemma define_sound known (P : valuation -> Prop) p i k :
  0 <= k -> mentions_only (unused known) p = true ->
  (forall v, holds v known -> P v -> within i (value v p)) ->
  witnessed known P -> witnessed (define known p i k) P.
Proof.
  intros Hk Hp Hi [v W]. set (q := unused known) in *.
  exists (fun x => if (x <? q)%positive then v x
                   else if (x =? q)%positive then value v p / 2 ^ k else value v p mod 2 ^ k).
  cbn [define unused]. fold q. intros v' A.
  assert (Aold : agree q v v').
  { intros x Hx. rewrite A by lia. now destruct (Pos.ltb_spec x q); try lia. }
  destruct (W v' Aold) as [Hold HP]. specialize (Hi v' Hold HP). destruct Hold as [Hr Hd].
  assert (D : division_holds v' (Division p i k q)).
  { unfold division_holds, remainder_variable. cbn [places dividend dividend_range quotient_variable].
    do 2 (split; [easy|]). rewrite !A, (value_agree q v v') by (easy || lia).
    rewrite Pos.ltb_irrefl, Pos.eqb_refl.
    destruct (Pos.ltb_spec (Pos.succ q) q), (Pos.eqb_spec (Pos.succ q) q); easy || lia. }
  split; [split|easy]; [|now constructor].
  apply bound_division_sound; try easy. destruct D as (_ & _ & Eq & _).
  fold q. rewrite Eq. now apply within_quotients.
Qed.

Definition assume (known : facts) (d : division) (z : Z) : facts :=
  Facts (unused known) (bound_division d (point z) (ranges known)) (divisions known).

Lemma assume_sound known P d i :
  In d (divisions known) -> (quotient_variable d < unused known)%positive ->
  range known (quotient_variable d) = Some i -> upper i = lower i + 1 ->
  witnessed known P ->
  witnessed (assume known d (lower i)) P \/ witnessed (assume known d (upper i)) P.
Proof.
  intros Hin Hx Hi Htwo [v W].
  assert (Hcase : witnessed (assume known d (v (quotient_variable d))) P).
  { exists v. intros v' A. destruct (W v' A) as [[Hr Hd] HP]. split; [split|]; try easy.
    apply bound_division_sound; [eapply Forall_forall; eauto | |easy].
    rewrite A by easy. apply within_point. }
  destruct (W v (fun _ _ => eq_refl)) as [[Hr _] _]. specialize (Hr _ _ Hi). unfold within in Hr.
  assert (v (quotient_variable d) = lower i \/ v (quotient_variable d) = upper i) as [<-|<-] by lia;
    auto.
Qed.

(** A step of the checker answers, or asks for more facts and is then tried again. *)
Inductive outcome (A : Type) :=
| Answer (a : A)
| Define (p : polynomial) (i : interval) (k : Z)
| Split (x : positive)
| Stuck.
Arguments Answer {A}. Arguments Define {A}. Arguments Split {A}. Arguments Stuck {A}.

Definition bind {A B} (o : outcome A) (next : A -> outcome B) : outcome B :=
  match o with
  | Answer a => next a
  | Define p i k => Define p i k
  | Split x => Split x
  | Stuck => Stuck
  end.
Notation "x <- o ;; next" := (bind o (fun x => next)) (at level 61, o at next level, right associativity).

Definition yields {A} (v : valuation) (o : outcome A) (Q : A -> Prop) : Prop :=
  match o with
  | Answer a => Q a
  | Define p i _ => within i (value v p)
  | Split _ | Stuck => True
  end.

Lemma yields_bind {A B} v (o : outcome A) (next : A -> outcome B) (Q : A -> Prop) R :
  yields v o Q -> (forall a, Q a -> yields v (next a) R) -> yields v (bind o next) R.
Proof. destruct o; cbn; auto. Qed.

(** Supply what [step] asks for until it answers, then go on in every case that was opened. *)
Fixpoint resolve {A} (tries : nat) (known : facts) (step : facts -> outcome A)
    (continue : facts -> A -> bool) : bool :=
  match tries with
  | O => false
  | S tries =>
      match step known with
      | Answer a => continue known a
      | Define p i k =>
          if (0 <=? k) && mentions_only (unused known) p
          then resolve tries (define known p i k) step continue else false
      | Split x =>
          match find (fun d => (quotient_variable d =? x)%positive) (divisions known), range known x with
          | Some d, Some i =>
              if (x <? unused known)%positive && (upper i =? lower i + 1)
              then resolve tries (assume known d (lower i)) step continue
                   && resolve tries (assume known d (upper i)) step continue
              else false
          | _, _ => false
          end
      | Stuck => false
      end
  end.

Lemma resolve_sound {A} (P : valuation -> Prop) (Q : valuation -> A -> Prop) step continue :
  (forall known v, holds v known -> P v -> yields v (step known) (Q v)) ->
  forall tries known, witnessed known P -> resolve tries known step continue = true ->
  exists known' a, continue known' a = true /\ witnessed known' (fun v => P v /\ Q v a).
Proof.
  intros Hstep. induction tries as [|tries IH]; [easy|]. intros known W. cbn [resolve].
  specialize (Hstep known). destruct (step known) as [a|p i k|x|]; cbn in Hstep; try easy.
  - intros H. exists known, a. split; [easy|]. destruct W as [v W]. exists v. intros v' Hv.
    destruct (W v' Hv). auto.
  - destruct (_ && _) eqn:E; [|easy]. apply andb_true_iff in E as [Hk%Z.leb_le Hp].
    apply IH. now apply define_sound.
  - destruct (find _ _) as [d|] eqn:F; [|easy]. apply find_some in F as [Hin <-%Pos.eqb_eq].
    destruct (range _ _) as [i|] eqn:Hi; [|easy].
    destruct (_ && _) eqn:E; [|easy]. apply andb_true_iff in E as [Hx%Pos.ltb_lt Htwo%Z.eqb_eq].
    intros [H0 H1]%andb_true_iff. destruct (assume_sound known P d i); eauto.
Qed.

(** The first two nonces of RFC 6979, as bluespec/microcode/rfc6979.py derives them. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Microcode.Hashing Microcode.Operations Spec.Ecdsa Spec.Instructions Spec.Numbers Spec.Sha256.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context {B : builder}.

  Definition absorbed (state : term) (halves : term * term) : term := applied Compress [state; fst halves; snd halves].

  (** A key is given as the state after its block, for each pad. *)
  Definition zero_key (pad : Z) : term := constant (keyed 0 pad).
  Definition key_of (key : term) (pad : Z) : term := absorbed (constant H0) (xor key (constant (repeated pad)), constant (repeated pad)).

  Definition mac (key : Z -> term) (message : list (term * term)) : term :=
    absorbed (key 0x5c) (fold_left absorbed message (key 0x36), constant after_one_word).

  Definition one_word (v : term) : list (term * term) := [(v, constant after_one_word)].

  Definition word_and_zero (v : term) : list (term * term) := [(v, constant (2 ^ 247 + 8 * 97))].

  Definition body (x : term) : term := upper x (constant (2 ^ 248)).
  Definition last_byte_and (x next : term) : term := xor (lower x (constant (2 ^ 248))) next.
  Definition opening (separator : bool) (x : term) : term := if separator then xor (body x) (constant (2 ^ 248)) else body x.

  Definition seeded (d z : term) (entropy : option term) (v : term) (separator : bool) : list (term * term) :=
    (v, opening separator d) ::
    match entropy with
    | None => [(last_byte_and d (body z), last_byte_and z (constant (2 ^ 247 + 8 * 161)))]
    | Some e => [(last_byte_and d (body z), last_byte_and z (body e)); (last_byte_and e (constant (2 ^ 247)), constant (8 * 193))]
    end.

  Definition nonce (second : bool) (d z : term) (entropy : option term) : term :=
    let V := constant (repeated 0x01) in
    let K := key_of (mac zero_key (seeded d z entropy V false)) in
    let V := mac K (one_word V) in
    let K := key_of (mac K (seeded d z entropy V true)) in
    let V := mac K (one_word (mac K (one_word V))) in
    if second then let K := key_of (mac K (word_and_zero V)) in mac K (one_word (mac K (one_word V))) else V.
End Reference.

Section Correct.
  Context `{V : faithful}.

  Definition values : list (term * term) -> list (Z * Z) := map (fun halves => (value (fst halves), value (snd halves))).
  Definition spells (message : list (term * term)) (text : list Z) : Prop := text ++ padding (length text) = joined (values message).
  Definition keys (key : Z -> term) (K : Z) : Prop := fits K /\ forall pad, In pad [0x36; 0x5c] -> value (key pad) = keyed K pad.

  Lemma absorbed_value state a b : value (absorbed state (a, b)) = absorb (value state) (value a, value b).
  Proof. unfold absorbed. by_meaning. apply cut_keeps, compress_fits. Qed.

  Lemma absorbed_values message : forall state,
    value (fold_left absorbed message state) = fold_left absorb (values message) (value state).
  Proof.
    induction message as [|[a b] later IH]; intros state; [reflexivity|].
    unfold values. now rewrite map_cons, !fold_left_cons, IH, absorbed_value.
  Qed.

  Lemma values_fit message : all_fit (values message).
  Proof. apply Forall_map, Forall_forall. split; apply value_fits. Qed.

  Lemma zero_key_correct : keys zero_key 0.
  Proof. split; [easy|]. intros pad _. apply constant_value, compress_fits. Qed.

  Lemma key_of_correct key : keys (key_of key) (value key).
  Proof.
    split; [apply value_fits|]. intros pad Pad. unfold key_of, keyed.
    rewrite absorbed_value, xor_value, !constant_value; [reflexivity|destruct Pad as [<-|[<-|[]]]; now vm_compute|easy].
  Qed.

  Lemma mac_correct key K message text : keys key K -> spells message text -> hmac (bytes K) text = bytes (value (mac key message)).
  Proof.
    intros [Fit Key] Spells. rewrite (hmac_of_words K text (values message) Fit (values_fit _) Spells).
    unfold mac. now rewrite absorbed_value, absorbed_values, constant_value, <- !Key by (easy || cbn [In]; tauto).
  Qed.

  Lemma one_word_spells v : spells (one_word v) (bytes (value v)).
  Proof.
    cbv [spells one_word values map fst snd]. rewrite digits_length, joined_cons, app_nil_r, constant_value by easy.
    apply f_equal. now vm_compute.
  Qed.

  Lemma word_and_zero_spells v : spells (word_and_zero v) (bytes (value v) ++ [Z.b2z false]).
  Proof.
    cbv [spells word_and_zero values map fst snd]. rewrite length_app, digits_length, joined_cons, app_nil_r, <- app_assoc, constant_value by easy.
    apply f_equal. now vm_compute.
  Qed.

  Lemma body_value x : value (body x) = value x / 256 /\ 0 <= value x / 256 < 2 ^ 248.
  Proof. unfold body. rewrite upper_value, constant_value by easy. pose proof (value_fits x). unfold R in *. Z.div_mod_to_equations. lia. Qed.

  Lemma last_byte_value x next y : value next = y /\ 0 <= y < 2 ^ 248 -> value (last_byte_and x next) = value x mod 256 * 2 ^ 248 + y.
  Proof.
    intros [<- Small]. unfold last_byte_and. rewrite xor_value, lower_value, constant_value by easy.
    change R with (256 * 2 ^ 248). now rewrite Zmult_mod_distr_r, lxor_apart.
  Qed.

  Lemma opening_value separator x : value (opening separator x) = Z.b2z separator * 2 ^ 248 + value x / 256.
  Proof.
    destruct (body_value x) as [Body Small]. destruct separator; [|exact Body]. unfold opening.
    rewrite xor_value, constant_value, Body, Z.lxor_comm by easy. now apply (lxor_apart 248 1).
  Qed.

  Definition extra (entropy : option term) : list Z := match entropy with Some e => bytes (value e) | None => [] end.

  Lemma seeded_spells d z entropy v separator :
    spells (seeded d z entropy v separator) (bytes (value v) ++ [Z.b2z separator] ++ bytes (value d) ++ bytes (value z) ++ extra entropy).
  Proof.
    assert (Byte : forall x, 0 <= x mod 256 < 256) by (intros; now apply Z.mod_pos_bound).
    assert (Small : forall x, 0 <= x < 2 ^ 248 -> value (constant x) = x /\ 0 <= x < 2 ^ 248) by (intros; rewrite constant_value; unfold R; lia).
    destruct entropy as [e|]; cbv [spells seeded extra values map fst snd].
    all: rewrite !joined_cons, opening_value, !(last_byte_value _ _ _ (body_value _)).
    all: erewrite (last_byte_value _ (constant _)) by (apply Small; easy).
    all: rewrite !length_app, !digits_length, <- !app_assoc, ?app_nil_l; apply f_equal; change ([?b] ++ ?rest) with (b :: rest).
    all: rewrite !straddle by (apply value_fits || apply Byte || now destruct separator); repeat apply (f_equal (app _)).
    all: rewrite (digits_cons _ 31), ?constant_value by (apply Byte || easy); apply (f_equal (cons _)); now vm_compute.
  Qed.

  Theorem nonce_correct second d z entropy digest : value z = digest mod n ->
    value (nonce second d z entropy) = candidate second (value d) digest (extra entropy).
  Proof.
    intros Reduced. unfold candidate, nonce. rewrite <- Reduced. cbv zeta.
    replace (repeat 1 32) with (bytes (value (constant (repeated 1)))) by (rewrite constant_value; now vm_compute).
    change (repeat 0 32) with (bytes 0). change [0] with [Z.b2z false]. change [1] with [Z.b2z true].
    generalize (constant (repeated 1)). intros v.
    rewrite (mac_correct _ _ _ _ zero_key_correct (seeded_spells d z entropy v false)).
    generalize (mac zero_key (seeded d z entropy v false)). intros k.
    rewrite (mac_correct _ _ _ _ (key_of_correct k) (one_word_spells v)). generalize (mac (key_of k) (one_word v)). intros v'.
    rewrite (mac_correct _ _ _ _ (key_of_correct k) (seeded_spells d z entropy v' true)).
    generalize (mac (key_of k) (seeded d z entropy v' true)). intros k'.
    rewrite (mac_correct _ _ _ _ (key_of_correct k') (one_word_spells v')). generalize (mac (key_of k') (one_word v')). intros v''.
    rewrite (mac_correct _ _ _ _ (key_of_correct k') (one_word_spells v'')). generalize (mac (key_of k') (one_word v'')). intros last.
    destruct second; [|symmetry; apply (number_digits [] 32), value_fits].
    rewrite (mac_correct _ _ _ _ (key_of_correct k') (word_and_zero_spells last)). generalize (mac (key_of k') (word_and_zero last)). intros next.
    rewrite (mac_correct _ _ _ _ (key_of_correct next) (one_word_spells last)). generalize (mac (key_of next) (one_word last)). intros w.
    rewrite (mac_correct _ _ _ _ (key_of_correct next) (one_word_spells w)). generalize (mac (key_of next) (one_word w)). intros w'.
    symmetry. apply (number_digits [] 32), value_fits.
  Qed.
End Correct.

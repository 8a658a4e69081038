(** Schnorr signatures, step by step as in BIP-340, and the tweaks of BIP-32 and BIP-341.
    A message is a list of bytes. Keys, r and s are the numbers that their 32 bytes stand for. *)
From Coq Require Import Ascii String Bool List ZArith.
From K1 Require Import Spec.Commands Spec.Curve Spec.Ecdsa Spec.Numbers Spec.Sha256.
Import ListNotations.
Local Open Scope Z_scope.

Local Notation bytes := (digits 8 32).
Local Notation int := (number 8).

Definition tagged_hash (tag : string) (x : list Z) : list Z :=
  let tag := sha256 (map (fun letter => Z.of_N (N_of_ascii letter)) (list_ascii_of_string tag)) in
  sha256 (tag ++ tag ++ x).

Definition xor_bytes (a b : list Z) : list Z := map (fun '(x, y) => Z.lxor x y) (combine a b).

Definition lift_x (x : Z) : option point :=
  let c := (x * x * x + 7) mod p in
  let y := c ^ ((p + 1) / 4) mod p in
  if (x <? p) && (y * y mod p =? c) then Some (Affine x (if Z.even y then y else p - y)) else None.

(** Of k and n - k, the one whose multiple of G has an even y; and the x that both have. *)
Definition with_even_y (k : Z) : option (Z * Z) :=
  match is_scalar k, times k G with
  | true, Affine x y => Some (if Z.even y then k else n - k, x)
  | _, _ => None
  end.

Definition challenge (r public_x : Z) (message : list Z) : Z :=
  int (tagged_hash "BIP0340/challenge" (bytes r ++ bytes public_x ++ message)) mod n.

Definition schnorr_nonce (d public_x : Z) (message aux : list Z) : Z :=
  let t := xor_bytes (bytes d) (tagged_hash "BIP0340/aux" aux) in
  int (tagged_hash "BIP0340/nonce" (t ++ bytes public_x ++ message)) mod n.

(** "Default signing". [None] is where it fails. Its last step, to verify, cannot: see bip340_round_trip. *)
Definition schnorr_sign (secret : Z) (message aux : list Z) : option (Z * Z) :=
  match with_even_y secret with
  | Some (d, public_x) =>
      match with_even_y (schnorr_nonce d public_x message aux) with
      | Some (k, r) => Some (r, (k + challenge r public_x message * d) mod n)
      | None => None
      end
  | None => None
  end.

Definition schnorr_verify (public_x : Z) (message : list Z) (r s : Z) : bool :=
  match lift_x public_x with
  | Some P =>
      (r <? p) && (s <? n)
      && match add (times s G) (times (- challenge r public_x message mod n) P) with
         | Affine x y => Z.even y && (x =? r)
         | Infinity => false
         end
  | None => false
  end.

(** BIP-32's child of a private key, or with [x_only] BIP-341's taproot_tweak_seckey. *)
Definition tweaked (x_only : bool) (secret tweak : Z) : option Z :=
  match with_even_y secret with
  | Some (even, _) =>
      let child := ((if x_only then even else secret) + tweak) mod n in
      if (tweak <? n) && is_scalar child then Some child else None
  | None => None
  end.

(** The same as answers of the core. *)
Definition schnorr_answer (signed : option (Z * Z)) : answer :=
  match signed with Some (r, s) => Ok [r; s; 0] | None => Refused BAD_NONCE end.

Definition schnorr_verdict (public_x : Z) (valid : bool) : answer :=
  if valid then Ok [] else Refused (if lift_x public_x then NOT_VALID else BAD_POINT).

Definition key_answer (child : option Z) : answer := match child with Some d => Ok [d] | None => Refused BAD_KEY end.

(** Answers from other implementations: OpenSSL's for the hashes, and libsecp256k1's for the rest. *)
From Coq Require Import List ZArith.
From K1 Require Import Spec.Curve Spec.Ecdsa Spec.Recovery Spec.Sha256.
Import ListNotations.
Local Open Scope Z_scope.

(** The bytes 0, 1, 2 and so on. *)
Definition counting (length : nat) : list Z := map Z.of_nat (seq 0 length).

Definition d : Z := 0x2C70E12B_7A0646F9_2279F427_C7B38E73_34D8E538_9CFF167A_1DC30E73_F826B683.
Definition z : Z := 0xFFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFF.
Definition Q : point :=
  Affine 0xDF42306E_8672B781_29874791_40DF7E71_F8AF65E5_8FB17909_D9787A33_51A89377
         0x159C8CAD_9AD22A85_30690195_8C642356_C5574E4C_0F248796_E964A30A_D9716555.
Definition signed : signature :=
  Signature 0x1C2419D9_E2407F45_553249A8_CC911EB7_AB238A18_1272E795_12DA72BB_C071A5F3
            0x1AD6DD04_7A551AD9_8D7A21FC_8E665FB6_71E18804_8669D279_72D80761_8BEB85F2 0.

(** 55 bytes are the most that one block holds, and the digest is above n. *)
Definition hold : Prop :=
  number 8 (sha256 (counting 55)) = 0x463EB28E_72F82E0A_96C0A4CC_53690C57_1281131F_672AA229_E0D45AE5_9B598B59
  /\ number 8 (sha256 (counting 56)) = 0xDA2AE4D6_B36748F2_A318F23E_7AB1DFDF_45ACDC9D_049BD80E_59DE82A6_0895F562
  /\ number 8 (hmac (counting 20) (counting 70)) = 0x0EB9B9FE_9EC57001_A1FE6977_38BF21BA_FCC73296_E5F2B4DC_52326DFF_7D68376C
  /\ public_key d = Q
  /\ sign d z (counting 32) = Some signed
  /\ verify Q z (r signed) (s signed) = true
  /\ recover z (r signed) (s signed) (recovery_id signed) = Some Q
  /\ verify Q 0 1 1 = false
  /\ exchange 0x10000000000000001 Q = Some 0x329E3340_FF1CB94B_869295A8_1D79139F_24980232_2598E9FE_9F8E5C08_E8768F1B.

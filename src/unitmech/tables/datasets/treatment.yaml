ihdp:
  citation: >-
    Hill (2011), Bayesian nonparametric modeling for causal inference, Journal of Computational and
    Graphical Statistics 20(1). Replications by Shalit, Johansson and Sontag (2017), ICML.
  homepage: https://www.fredjo.com/
  note: >-
    Replications 1 to 50 of IHDP-100, from the Dragonnet repository. Covariates and treatments are
    real and outcomes are simulated. The last file is derived: it lists each replication's 75 rows
    that match the standard test set.
  files:
    - path: causal/ihdp/csv/ihdp_npci_1.csv.gz
      sha256: 2bdc8b94fdf2f669b1d3d49325fd9359d88418566545003867841312a1653411
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_1.csv
    - path: causal/ihdp/csv/ihdp_npci_2.csv.gz
      sha256: 36db2f3d002250bc95e5214477718c939fbe7dfe8df573c4050d8b246d314042
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_2.csv
    - path: causal/ihdp/csv/ihdp_npci_3.csv.gz
      sha256: bd792ce0642468195b2c3f0cd4c521378d7d52d044f153e844d151a87e067518
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_3.csv
    - path: causal/ihdp/csv/ihdp_npci_4.csv.gz
      sha256: ac04602a2f052af1211347bcaff87f7bab356a4a7f42f8c6a81edede51549006
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_4.csv
    - path: causal/ihdp/csv/ihdp_npci_5.csv.gz
      sha256: 8f9b3ef4b66e8f9dd240c9851233f4fb483c73c25b6d23c6459c666edb9cd691
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_5.csv
    - path: causal/ihdp/csv/ihdp_npci_6.csv.gz
      sha256: e05192794201c8a8fe1e4a88f12d3367d3d6b568eadb46365557661bff00712e
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_6.csv
    - path: causal/ihdp/csv/ihdp_npci_7.csv.gz
      sha256: 246684bfc9e1258e5bdc59c3d1c13c0694a331d1f13026ff79f6c4605e6d3678
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_7.csv
    - path: causal/ihdp/csv/ihdp_npci_8.csv.gz
      sha256: 6e88b890ee4ed6274b8ea4285500dd0865ab71e17010ee505f7e2a2d507c4511
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_8.csv
    - path: causal/ihdp/csv/ihdp_npci_9.csv.gz
      sha256: fe959d86a37be9278ef195fbf139b2b8af1b8246b3518208cd00b295d906a98f
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_9.csv
    - path: causal/ihdp/csv/ihdp_npci_10.csv.gz
      sha256: b9bce7e081f245b7689a3c2b5e4ed37162dca8cd596e0998b73ddc0ac92a4919
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_10.csv
    - path: causal/ihdp/csv/ihdp_npci_11.csv.gz
      sha256: 877aab901d0f8cb772397b8571cc108d6be207e6623db91626487bff44cf2fbd
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_11.csv
    - path: causal/ihdp/csv/ihdp_npci_12.csv.gz
      sha256: 7cfd1e04faf61ccefdb29e7dbd72bbbc40699d5ee45f6c3883acb9df8696c902
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_12.csv
    - path: causal/ihdp/csv/ihdp_npci_13.csv.gz
      sha256: 47f03317fcdceab5dd6f744c40b9fd6f2b2630174dfefd9136c02bb6104aaeb3
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_13.csv
    - path: causal/ihdp/csv/ihdp_npci_14.csv.gz
      sha256: 18fb8493c629192a1c745b54f1d804e4b1bc683926083f589c53919718078b5c
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_14.csv
    - path: causal/ihdp/csv/ihdp_npci_15.csv.gz
      sha256: 8bba3f12aa5d886e4b0f8905305e55f653a9b86f49a1b230e8b3807d8ef4f509
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_15.csv
    - path: causal/ihdp/csv/ihdp_npci_16.csv.gz
      sha256: 39a9103c2d46722c2b1dfe3c04ff20665dcab1ebbfe1368d2b45824c6ec99fdd
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_16.csv
    - path: causal/ihdp/csv/ihdp_npci_17.csv.gz
      sha256: 9c76335fcd75a7abfcd1fa0a7be138ea9035f9b9f88ff85c451a0b758887aeac
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_17.csv
    - path: causal/ihdp/csv/ihdp_npci_18.csv.gz
      sha256: 7dd08e1ffd86f24f77f33ba4c2ab4dd274662834abb7b43552bb68913532c7a6
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_18.csv
    - path: causal/ihdp/csv/ihdp_npci_19.csv.gz
      sha256: 4e59786bef4620ae9d7ba8b98aed10c59b78d2539b59dd3da5fb129d78e07ef5
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_19.csv
    - path: causal/ihdp/csv/ihdp_npci_20.csv.gz
      sha256: 09d6aa2a2e8814b6e42b150dc75ce6b3ff7214aa78e3102497acd7328dac5741
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_20.csv
    - path: causal/ihdp/csv/ihdp_npci_21.csv.gz
      sha256: 75121901bdbc296898ca44965f66b73d27d90c81bef1140803b01222d4ff4c86
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_21.csv
    - path: causal/ihdp/csv/ihdp_npci_22.csv.gz
      sha256: 85c04904bfdac213176208277076f505ee7709f66b233d00e871507d1232dff9
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_22.csv
    - path: causal/ihdp/csv/ihdp_npci_23.csv.gz
      sha256: 377345ae83cedb4d9579f7cc1cc7a59f69674124068a67e207066179ad408b2f
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_23.csv
    - path: causal/ihdp/csv/ihdp_npci_24.csv.gz
      sha256: de5c59a039419711209a9c6eda5c78c9f01b2ae2dc90a921595e6553f58252d9
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_24.csv
    - path: causal/ihdp/csv/ihdp_npci_25.csv.gz
      sha256: 9053caa10d044d3f1a88eddc36a4b3a7d05c70faf72f8733bf737154c074dc62
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_25.csv
    - path: causal/ihdp/csv/ihdp_npci_26.csv.gz
      sha256: 20026afd7d4adaf29d682ffb1b634a3d59b5cf2eedf588fb4906741b47944e05
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_26.csv
    - path: causal/ihdp/csv/ihdp_npci_27.csv.gz
      sha256: 19f38ef3fc315f7bde7c39bd004337cc62d818adc161fdcb489a53f71fbc4b09
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_27.csv
    - path: causal/ihdp/csv/ihdp_npci_28.csv.gz
      sha256: 382a329007c9bcaecab9d0bbdbf4af194bcf897d3d0d1707226f348be53edfa1
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_28.csv
    - path: causal/ihdp/csv/ihdp_npci_29.csv.gz
      sha256: fd32cfb605175035942cf210a70eaa278c59fe228a00189e49c883ab50016c82
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_29.csv
    - path: causal/ihdp/csv/ihdp_npci_30.csv.gz
      sha256: 4b03b9c361d4669161c366c0084d7e5bea704706db7157a325a26c7334c91733
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_30.csv
    - path: causal/ihdp/csv/ihdp_npci_31.csv.gz
      sha256: 51dec3353c715d9f0d9977ab7a9a34db5eb958855264ab7dee70f35a943d603c
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_31.csv
    - path: causal/ihdp/csv/ihdp_npci_32.csv.gz
      sha256: b48d70e22fd09d7de5d5de5b5390e2665f2fa362460cb3c1059e6273122a891d
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_32.csv
    - path: causal/ihdp/csv/ihdp_npci_33.csv.gz
      sha256: e970a748ae8eecbbdb8bc0da7609a46856544cf2426c8ca39662f164a0694b5d
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_33.csv
    - path: causal/ihdp/csv/ihdp_npci_34.csv.gz
      sha256: 06112f29eb48dc37a0cd2e2f9cd86e75960daad559d9fc2632f57882ca42bd22
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_34.csv
    - path: causal/ihdp/csv/ihdp_npci_35.csv.gz
      sha256: 0c6ce4e0c44394dd76ec3c7449886268ec46130fd5938080d00f86d51f457d5d
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_35.csv
    - path: causal/ihdp/csv/ihdp_npci_36.csv.gz
      sha256: d5397770bdcfe7b0c7de15fb7aadb381a80928a4765198d7246d18f341da032f
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_36.csv
    - path: causal/ihdp/csv/ihdp_npci_37.csv.gz
      sha256: c3b0454acc65d0153422d098587d0ccc31fcdfd905b2e10b70445b137f327474
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_37.csv
    - path: causal/ihdp/csv/ihdp_npci_38.csv.gz
      sha256: c9bbe6e2b49f127d5d1a3eba677fc9c21e13028c6fb2c95806b2c4146652fd16
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_38.csv
    - path: causal/ihdp/csv/ihdp_npci_39.csv.gz
      sha256: 42f421f74f1b80c8552c6c7ecb58815b23d76e6adbdb9c1d2c8f5910f81adeeb
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_39.csv
    - path: causal/ihdp/csv/ihdp_npci_40.csv.gz
      sha256: d2beb2569b6cfaee810b46541f9784b9275aed75e0540f4bc2c8c63c48baa3c1
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_40.csv
    - path: causal/ihdp/csv/ihdp_npci_41.csv.gz
      sha256: a456a61e671597eaea312e24693cdd26827b2a84702e805d70ef7ccc583b0ee0
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_41.csv
    - path: causal/ihdp/csv/ihdp_npci_42.csv.gz
      sha256: 3c08bebb9c14ffa055885b603352a3fc55d4d48d9c4f492ad6fe217729cca587
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_42.csv
    - path: causal/ihdp/csv/ihdp_npci_43.csv.gz
      sha256: d434c4259803dd63e1b25462b3ba93a718e355f4df9c6fcad4f1e9419f24b4e7
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_43.csv
    - path: causal/ihdp/csv/ihdp_npci_44.csv.gz
      sha256: 2ff1760a56b2cbb034e600f054b53c038b5e51398a08fcc1f455baf43c267238
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_44.csv
    - path: causal/ihdp/csv/ihdp_npci_45.csv.gz
      sha256: c2b97f60e5ef38711ca65c8e629426d8883094e3da0ba056c6f3890beec1a9c0
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_45.csv
    - path: causal/ihdp/csv/ihdp_npci_46.csv.gz
      sha256: 518db06de13c497678510366c7fbde939e6e9eaa4eaefe02890de6689f91a4c4
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_46.csv
    - path: causal/ihdp/csv/ihdp_npci_47.csv.gz
      sha256: be191a4455865928197ec7d173b0fb30fdea4266c0ffe8270dd386e522d567f0
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_47.csv
    - path: causal/ihdp/csv/ihdp_npci_48.csv.gz
      sha256: 731cba477da9bdd954cb8ac75566b233fc242034fbb700e8e8391142bc9f09b5
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_48.csv
    - path: causal/ihdp/csv/ihdp_npci_49.csv.gz
      sha256: 0268f55995305df95adb997774cb9e04f9bc5b615f819b25b60bd2169667246c
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_49.csv
    - path: causal/ihdp/csv/ihdp_npci_50.csv.gz
      sha256: 214f73b2945948b060ff2a789375aa0d1f67cddd19bf77ba656b7d0bd701f571
      url: https://raw.githubusercontent.com/claudiashi57/dragonnet/2e51b2478854df389893bac85430bca5b70f5a26/dat/ihdp/csv/ihdp_npci_50.csv
    - path: tables/datasets/ihdp_test_rows.csv.gz
      package: unitmech
      sha256: e07ec88912ffbad3fbc986e184f4f55d4883cbd64736621e8d75648ec917be7c

acic2016:
  citation: >-
    Dorie, Hill, Shalit, Scott and Cervone (2019), Automated versus do-it-yourself methods for causal
    inference, Statistical Science 34(1).
  homepage: https://github.com/vdorie/aciccomp
  note: The ten instances that causallib 0.10.0 ships, and not the competition's full set.
  licence: CDLA-Sharing-1.0
  files:
    - path: causal/acic2016/x.csv.gz
      sha256: 914d4d6c8dcea14f0268bb0c0558292746cbfbff7111c71434801e8ce48cdbdf
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/x.csv
      conversion: crlf
    - path: causal/acic2016/zymu_1.csv.gz
      sha256: c77c7ba8cefeb350983d9e3918c444004b290e32f53ce028028701387898e175
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_1.csv
      conversion: crlf
    - path: causal/acic2016/zymu_2.csv.gz
      sha256: faf5ad7c584d7c2dd6eed5120de8bb5de0a738b9fc343275d7d59a05efbf8ada
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_2.csv
      conversion: crlf
    - path: causal/acic2016/zymu_3.csv.gz
      sha256: 394974df8181524c3a5f0166cae961adc7e1311bf05db2050c1668879bf8e130
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_3.csv
      conversion: crlf
    - path: causal/acic2016/zymu_4.csv.gz
      sha256: 478153982835c31ca5442df3dba9020a9b8b04cad2f87d5a2beae56638cdd9e9
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_4.csv
      conversion: crlf
    - path: causal/acic2016/zymu_5.csv.gz
      sha256: 96b9252370b5f72da72a643b81a3233337ff274f4abbe74837e152f969f9bb87
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_5.csv
      conversion: crlf
    - path: causal/acic2016/zymu_6.csv.gz
      sha256: 73cac08e9444b336417ae99696f2156b96ee096fd195a1ec118fc315571c608e
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_6.csv
      conversion: crlf
    - path: causal/acic2016/zymu_7.csv.gz
      sha256: b456f0f230fdb6b503acf691ed4efaaf59806d7a23f6ac3f7b47a6b6588292c4
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_7.csv
      conversion: crlf
    - path: causal/acic2016/zymu_8.csv.gz
      sha256: 3d1d6a5646efaba235f9ed0c41c80644050d88764a1728e9411e1000266560b4
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_8.csv
      conversion: crlf
    - path: causal/acic2016/zymu_9.csv.gz
      sha256: 0c3d16e75faf07b8b63c991522270f481c1570f64ebc3c24671e9805612f933e
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_9.csv
      conversion: crlf
    - path: causal/acic2016/zymu_10.csv.gz
      sha256: 81fe53b05fce5cf889a5884179dff485e67e9caeabc9fc1cb0da1da39c4dba3b
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/acic_challenge_2016/zymu_10.csv
      conversion: crlf

lalonde:
  citation: >-
    LaLonde (1986), Evaluating the econometric evaluations of training programs with experimental
    data, American Economic Review 76(4). Sample by Dehejia and Wahba (1999), Journal of the
    American Statistical Association 94(448).
  homepage: https://users.nber.org/~rdehejia/data/.nswdata2.html
  note: A third party's copy on GitHub, not compared with the publisher's.
  files:
    - path: causal/lalonde/nsw_dw.dta
      sha256: d1bd2680a1c6f799f1c6d2455bf29633fdf19be01cb19490621c20a560b4e072
      url: https://raw.githubusercontent.com/xuyiqing/lalonde/c179a80e397178185983c272e1c1105d7ca53bf3/data/lalonde/nsw_dw.dta
    - path: causal/lalonde/psid_controls.dta
      sha256: 7beebae8928035d6abf662b994ce77a4fbea7ae6575037ff94e92fe099b43e14
      url: https://raw.githubusercontent.com/xuyiqing/lalonde/c179a80e397178185983c272e1c1105d7ca53bf3/data/lalonde/psid_controls.dta
    - path: causal/lalonde/cps_controls.dta
      sha256: 80f0123eaf723870bd060ba9f8569617a7cb519a462dc20badbfb3443cd8374b
      url: https://raw.githubusercontent.com/xuyiqing/lalonde/c179a80e397178185983c272e1c1105d7ca53bf3/data/lalonde/cps_controls.dta

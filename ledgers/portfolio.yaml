# Derived from each paper.yaml and the run records. Do not edit.
format: 1
papers:
  causal-effect:
    role: the paper that its authors mean to deliver first
    maturity: under final checks
    boundary: Conditional effects where treatment is unconfounded and both arms are possible.
    runs:
    - ihdp-development-c6b6a1238769
    - coverage-development-5bde8cad381e
    - acic-development-36f2d5cb252b
    - simulated-development-5571a552be84
    - lalonde-development-2586c6578706
    - ihdp-development-8e562865d145
    - ihdp-confirmatory-1452073ed6c2
    - acic-confirmatory-219e563be32d
    - coverage-confirmatory-8a120bdc7f9a
    - simulated-confirmatory-f1172837d7dd
    - lalonde-confirmatory-e7954bc1aa81
    - realcause-development-f947c3c8c7ba
    - attribution-development-5c1c599c314e
    - realcause-confirmatory-b510828d1574
    - attribution-confirmatory-e289bec9d1f5
    - acic-confirmatory-f0c695fec653
    - lalonde-confirmatory-1c20377682bd
    - ihdp-confirmatory-a0472c1f7166
    - simulated-confirmatory-67a161b7009d
    - coverage-confirmatory-3b7432261e4e
  causal-regression:
    role: the forerunner of the flagship, kept for provenance
    maturity: not being taken further
    boundary: The factual precursor of the unit model. It answers no query.
    runs:
    - five_seeds-development-a845f3fb0ca2
    - five_seeds-confirmatory-f72adb633a70
  continuous-treatment:
    role: a candidate for the second round of papers
    maturity: newly begun
    boundary: Marginal laws at supported doses. The real News and TCGA matrices are not part of it.
    runs:
    - support-development-fb9649ede2dd
    - ihdp-development-c6b06f763634
    - bands-development-009dc94e06e8
    - simu1-development-d6c0ad8747e3
    - simu1-development-a09dc7fe3705
    - ihdp-confirmatory-60ed33071f73
    - ihdp_reweighted-confirmatory-0f0ebcf452fd
    - bands-confirmatory-2fe36e312875
    - simu1-confirmatory-488f84f28e46
    - support-confirmatory-130346f348ea
    - stand_ins-confirmatory-4b22c7b2929c
    - nhefs-confirmatory-e8a5a15c6821
    - attribution-development-ef4be5102048
    - attribution-confirmatory-511dcacc7d6b
    - ihdp-confirmatory-e165e34c376f
    - ihdp_reweighted-confirmatory-2b26b5b9a1c4
    - simu1-confirmatory-b0704b120f64
    - bands-confirmatory-26154be16547
    - nhefs-confirmatory-4354e6178e54
    - stand_ins-confirmatory-e457457e595d
    - support-confirmatory-f8616161bf82
  learning-discoscm:
    role: the flagship paper of the programme
    maturity: early work, not yet a submission
    boundary: Simulated worlds with one outcome node. Nothing here is evidence about real interventions.
    runs:
    - e01-development-f38c0d0f63f6
    - e01-confirmatory-ccc186eec7f1
    - k1-development-b3cddd7b6b6d
    - k1-confirmatory-b7492fb173f6
    - e02-development-61a774c2d2a3
    - e02_shares-development-58a92f448daa
    - e02-confirmatory-592f0d15353f
    - e03-development-3db6487caa7b
    - e03-confirmatory-2a65fef12041
  repeated-events:
    role: a paper of this project's own, on a regime that the programme names and does not run
    maturity: two frozen experiments
    boundary: Forecasts for units that are drawn like the training units. Nothing causal is claimed.
    runs:
    - fresh-development-09f265cd5e96
    - simulated-development-2a9faee9ad5f
    - fresh-development-94185b3b63d2
    - fresh-confirmatory-dc28fa7d52d3
    - simulated-confirmatory-0d54eec85c7b
  response-function-review:
    role: a review of the literature
    maturity: a narrative, with no experiments
    boundary: It runs no experiment, and takes no evidence from its sibling papers.
    runs: []
  robust-regression:
    role: a paper of this project's own, outside the authors' programme
    maturity: two frozen experiments
    boundary: Fourteen fresh tables of up to 1,200 rows, and nine previously seen ones of up to 500.
    runs:
    - suite-development-a61b1e7efe95
    - suite-confirmatory-f0a2a8faa668
    - fresh-development-65999f96b7c1
    - fresh-development-7e5f09fb34ff
    - fresh-confirmatory-fb1f88019dff
    - suite-confirmatory-51a13b5528f9
  token-causation:
    role: an independent paper
    maturity: early work, in progress
    boundary: Worked examples and numerical checks. None is a benchmark or a proof.
    runs:
    - affine-development-17407c6210d8
    - types-development-24c22f32f750
    - types-confirmatory-268659d2b853
    - affine-confirmatory-dd017096f3b0
    - types-confirmatory-b77ce7b230ca
    - affine-confirmatory-70fbffd7e5d5
  ualbm:
    role: an independent paper
    maturity: its authors have not decided what kind of paper it is
    boundary: A random-row screen on small, previously seen tables. It is no test on unseen units.
    runs:
    - prospective-development-3c64c43f385f
    - diagnostics-development-0acf6d59f574
    - grouped-development-0cd6049f7931
    - severity-development-19692a364fc4
    - loss_only-development-06ecd89c1425
    - anchored-development-19d18fa05077
    - diabetes-development-40a12988825d
    - discovery-confirmatory-3010fcab69a5
    - identities-development-6975ce611426
    - identities-confirmatory-985966623c9b
    - prospective-confirmatory-d25379b33c21
    - severity-confirmatory-cb52c5baa1cd
    - diagnostics-confirmatory-18a60e90d8b4
    - grouped-confirmatory-a8e5a47efae4
    - loss_only-confirmatory-206a51227ecd
    - anchored-confirmatory-3e4f7124aabe
    - diagnostics-confirmatory-0e12385fb5fb
    - identities-confirmatory-ef1fb15097c1
  unit-abducted-cate:
    role: an independent paper
    maturity: a draft of the theory
    boundary: Intervals are for the donor-weighted effect, and not for the focal unit's own effect.
    runs:
    - b2-development-a110348e7ec0
    - coverage-development-96600e8c2192
    - b1_ihdp-development-3bfe372d4792
    - b1_acic-development-6dd939f0d235
    - b3-development-65d40f04678b
    - b1_ihdp-confirmatory-ac11616914dd
    - b1_acic-confirmatory-5410707cca8c
    - coverage-confirmatory-0999bfe1073b
    - b2-confirmatory-becf04355fec
    - b3-confirmatory-2f45d18f676a
    - b1_acic-confirmatory-9133ddc589b3
    - b3_hidden-development-0754703fd2e0
    - b3_hidden-confirmatory-db328362435c
    - b1_acic-confirmatory-f63918e22d9c
    - b2-confirmatory-ca39f89082ce
    - b1_ihdp-confirmatory-2eb535a94533
    - b3-confirmatory-2623662dd2d3
    - coverage-confirmatory-e813f11f1ec7
  unit-mechanism-learning:
    role: an independent paper
    maturity: a working paper
    boundary: Predictive laws on the observed support. A causal reading needs intervention semantics too.
    runs:
    - routes-development-85e205820364
    - g0-development-efe1a9e73119
    - routes-confirmatory-ad5c4934c3ed
    - g0-confirmatory-9965f504a427
    - beliefs-development-e1baef91b121
    - beliefs-confirmatory-9282c1b40d10
    - routes-confirmatory-3aa8a41a0793
    - g0-confirmatory-c9d7a07e80eb

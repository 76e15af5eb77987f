title: Does PanelRegressor forecast later events better than its peers, on 14 fresh panels?
deviations:
  - The method and its defaults were chosen on the five development panels and on simulated ones.
  - >-
    Each peer is tuned on the validation units' later events, and then fitted again with them.
    PanelRegressor pools both, and makes its own folds.
  - >-
    A held-out unit shows three events, or two in Sitka and Blackmore, whose series have at most five.

worlds:
  body_weight: &panel {use: panel, dataset: body_weight, shown: 3}
  oxboys: {<<: *panel, dataset: oxboys}
  soybean: {<<: *panel, dataset: soybean}
  milk: {<<: *panel, dataset: milk}
  spruce: {<<: *panel, dataset: spruce}
  sitka: {<<: *panel, dataset: sitka, shown: 2}
  theophylline: {<<: *panel, dataset: theophylline}
  blackmore: {<<: *panel, dataset: blackmore, shown: 2}
  produc: {<<: *panel, dataset: produc}
  gasoline: {<<: *panel, dataset: gasoline}
  empl_uk: {<<: *panel, dataset: empl_uk}
  labor_supply: {<<: *panel, dataset: labor_supply}
  guns: {<<: *panel, dataset: guns}
  gapminder: {<<: *panel, dataset: gapminder}

corruptions:
  clean: {levels: [0], about: No event changes.}
  outliers:
    levels: [0.1]
    size: 5
    about: Outcomes move by five clean standard deviations, in the test units' first events too.

learners:
  panel_regressor: {about: PanelRegressor at its defaults.}
  without_networks: {use: panel_regressor, networks: false, about: Its mixed model alone.}
  mixed_model: {about: A linear mixed model with a random intercept and slope.}
  gpboost: {about: Boosted trees with a random intercept and slope.}
  history_boosting: {about: LightGBM on summaries of a unit's history.}
  last_value: {about: The last outcome carried forward.}

metrics: [point, law]
multiplicity: holm

gates:
  - &accuracy
    claim: accurate_on_real_panels
    kind: dataset
    metric: rmse_scaled
    candidate: panel_regressor
    baseline: [mixed_model, gpboost, history_boosting, last_value]
    corruption: clean
  - {<<: *accuracy, claim: resists_bad_events, corruption: outliers}
  - claim: intervals_cover
    kind: check
    metric: coverage_90
    candidate: panel_regressor
    within_world: mean
    corruption: clean
    low: 0.85
    high: 0.95

tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    corruptions: [outliers]
    learners: [panel_regressor, last_value]
    overrides:
      worlds: {small: {use: unit_curves, train: 40, validation: 10, test: 10, timed: true}}
      learners: {panel_regressor: {epochs: 3}}
  development:
    seeds: {first: 1, count: 3}
    worlds: [sleepstudy, chick_weight, pbcseq, males, egsingle]
    overrides:
      worlds:
        sleepstudy: {<<: *panel, dataset: sleepstudy}
        chick_weight: {<<: *panel, dataset: chick_weight}
        pbcseq: {<<: *panel, dataset: pbcseq}
        males: {<<: *panel, dataset: males, max_rows: 2000}
        egsingle: {<<: *panel, dataset: egsingle, shown: 2, max_rows: 2000}
  confirmatory:
    seeds: {first: 101, count: 8}

"""Metrics that come from counts of people."""

from .metric import BANDS, MECATI, STRATA, TEIXEIRA, Contrast, Metric, Reveals, Role

KNOWN_ONLY, TRAINING, SELECTION, SCORING = "known only", "training", "ll144", "ll144 scoring"
"""Variants: without the people of unknown group, of a model's training rows, and the two Local Law 144 tables."""
LINEAR, WEIGHTED = "linear", "weighted"
"""Variants of an attribute that is given as probabilities. The first is judged."""
RESERVED_VARIANTS = (KNOWN_ONLY, TRAINING, SELECTION, SCORING, LINEAR, WEIGHTED, "unscaled", "unmitigated")
MIN_REFERENCE = 30
"""People that a group needs before others are tested against it."""
LIKE_WITH_LIKE_RATIOS = ADJUSTED, ADJUSTED_ADVERSE = "adjusted_impact_ratio", "adjusted_adverse_ratio"
ADVERSE_RATIOS = "adverse_ratio", ADJUSTED_ADVERSE
WIDEST, WIDEST_SCORE_GAP = "widest_ratio", "widest_score_gap"
WIDEST_IN_STRATUM = {True: "widest_stratum_ratio", False: "widest_stratum_adverse_ratio"}
"""For the favourable outcome, and for the unfavourable one."""
OLDEST = 120
"""Beyond this an age is a slip or a code, and a date of birth a placeholder such as 1900-01-01."""
NO_AGES = ("-9999", "-999", "-99", "888", "997", "998", "999", "8888", "9999")
"""The usual codes for an age that is not known. As numbers they would join the youngest or the oldest."""
NOT_AN_AGE = "not an age"
"""The fact that lists, with commas, the codes that a column has."""
OUTSIDE, WITHDREW = "outside the scope", "withdrew"
"""The reasons for leaving rows out that the auditor chose."""
UNEVEN_MISSING = "uneven_missing"
"""The finding that one group lacks outcomes more often than another."""
FEWEST = 5
"""A value or a score figure of fewer people is as good as someone's own."""
QUANTILES = {"p5": 5, "q1": 25, "median": 50, "q3": 75, "p95": 95}
"""The items of `score_quantile`, with their percentages."""
ROUNDED_UP_TO = 20
"""In a group of no more people, the outer percentiles rest on the lowest and the highest score."""

_EVEN = "From 0, everyone in one group, to 1, equal groups."
_RISK = "is a sign of risk; passing does not show that treatment is even."
_ERROR_RATIO = "Flagged outside 0.8 to 1.25 when the gap is significant."
_WIDEST = Role.WIDEST | Role.TELLING

# fmt: off
LEDGER = (
    Metric("rows_read", "rows read", "Rows of data in the source, without titles, header or blank rows.", "count",
           role=Role.HEADCOUNT),
    Metric("rows_used", "rows used", "Rows that count in every figure.", "count", role=Role.HEADCOUNT),
    Metric("rows_excluded", "rows left out", "Rows that lack an outcome, score, date, count or weight. They leave "
           "only the figures that need what they lack. Also rows outside the scope, and withdrawals. The item gives "
           "the reason.", "count", role=Role.HEADCOUNT),
    Metric("people", "people", "People in the data: one per row, the sum of the count column, or one per value of "
           "the person column.", "count",
           role=Role.HEADCOUNT),
)

UNMATCHED = (
    Metric("rows_unmatched", "rows with no partner", "Rows that have no partner in the second file. They stay, with "
           "blanks in its columns.", "count", role=Role.HEADCOUNT),
    Metric("second_rows_unmatched", "second file's rows with no partner", "Rows of the second file that have no "
           "partner in the first. They are in no figure, and not among the rows read.", "count", role=Role.HEADCOUNT),
)

BALANCE = (
    Metric("count", "people", "People in the group.", "count", reveals=Reveals.NOBODY, role=Role.HEADCOUNT),
    Metric("share", "share", "The group's part of everyone.", "rate", role=Role.TALLIED),
    Metric("gini", "Gini index", "How mixed the groups are: m/(m-1) x (1 - sum of squared shares), for m groups. "
           f"{_EVEN} Under 0.40 {_RISK}", "number", "higher", MECATI),
    Metric("shannon", "Shannon index", f"The entropy of the shares over its greatest value, ln m. {_EVEN} Under 0.50 "
           f"{_RISK}", "number", "higher", MECATI),
    Metric("simpson", "Simpson index", f"(1 / sum of squared shares - 1) / (m - 1), for m groups. {_EVEN} Under 0.30 "
           f"{_RISK}", "number", "higher", MECATI),
    Metric("imbalance_ratio", "imbalance ratio", "The smallest group's size over the largest's, so 0 if a group is "
           f"empty. Under 0.15 {_RISK}", "number", "higher", MECATI),
    Metric("majority_ratio", "majority ratio", "The largest group's size over the smallest's. Teixeira et al. call "
           "this the imbalance ratio.", "ratio", "lower", TEIXEIRA),
)

LABELS = (
    Metric("reference", "reference group", "Marks the group that ratios are shown against: the one you named, the "
           "earlier audit's, or else the comparator whose favourable rate has the highest lower bound. The item "
           "names a stratum, or the like-with-like ratio, which have their own.", "count", reveals=Reveals.REFERENCE,
           role=Role.UNLABELLED | Role.TELLING, layer=STRATA),
    Metric("positives", "positive labels", "People whose label is the named outcome.", "count", "", TEIXEIRA,
           reveals=Reveals.GROUP, role=Role.HEADCOUNT | Role.SIZED),
    Metric("negatives", "negative labels", "People whose label is the opposite outcome.", "count", "", TEIXEIRA,
           reveals=Reveals.GROUP, role=Role.HEADCOUNT | Role.SIZED),
    Metric("base_rate", "base rate", "The share of the group whose label is the named outcome.", "rate", "", TEIXEIRA,
           reveals=Reveals.PEOPLE, role=Role.TALLIED | Role.SIZED, layer=STRATA),
    Metric("disparate_impact", "label ratio", "Disparate impact in the labels: the group's rate of the favourable "
           "label over the reference's. 1 is parity. A model trained on these labels can learn the gap. Flagged "
           "under 0.8 when the gap is significant.", "ratio", "one", TEIXEIRA, reveals=Reveals.CONTRAST,
           role=Role.SIZED, contrast=Contrast("base_rate", favourable=True), judged=3, layer=STRATA),
    Metric("mean_difference", "mean difference", "The group's rate of the favourable label minus the reference's. "
           "Below 0, the group is worse off.", "number", "zero", TEIXEIRA, reveals=Reveals.CONTRAST,
           contrast=Contrast("base_rate", favourable=True, subtracted=True)),
    Metric("smoothed_edf", "smoothed differential fairness", "The largest log-ratio between two groups' chances of "
           "either label, after adding half a person to each count. 0 is parity; 0.22 is a ratio of 0.8. Tiny groups "
           "can decide it.", "number", "lower", TEIXEIRA, reveals=Reveals.TABLE),
)

DECISIONS = (
    Metric("selected", "selected", "People whose decision is the named outcome.", "count", reveals=Reveals.GROUP,
           role=Role.HEADCOUNT | Role.UNLABELLED | Role.SIZED),
    Metric("selection_rate", "selection rate", "The share of the group whose decision is the named outcome.", "rate",
           reveals=Reveals.PEOPLE, role=Role.TALLIED | Role.UNLABELLED | Role.SIZED, layer=STRATA),
    Metric("tp", "true positives", "People given the named decision whose label agrees.", "count",
           reveals=Reveals.GROUP, role=Role.HEADCOUNT),
    Metric("fp", "false positives", "People given the named decision whose label is the opposite.", "count",
           reveals=Reveals.GROUP, role=Role.HEADCOUNT),
    Metric("tn", "true negatives", "People given the opposite decision whose label agrees.", "count",
           reveals=Reveals.GROUP, role=Role.HEADCOUNT),
    Metric("fn", "false negatives", "People given the opposite decision whose label is the named one.", "count",
           reveals=Reveals.GROUP, role=Role.HEADCOUNT),
    Metric("tpr", "true positive rate", "Of those with the named label, the share decided so.", "rate", "higher",
           reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("fpr", "false positive rate", "Of those with the opposite label, the share wrongly given the named "
           "decision.", "rate", "lower", reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("fnr", "false negative rate", "Of those with the named label, the share wrongly given the opposite "
           "decision.", "rate", "lower", reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("tnr", "true negative rate", "Of those with the opposite label, the share decided so.", "rate", "higher",
           reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("precision", "precision", "The share of named decisions that were right.", "rate", "higher",
           reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("npv", "negative predictive value", "The share of opposite decisions that were right.", "rate", "higher",
           reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("fdr", "false discovery rate", "The share of named decisions that were wrong.", "rate", "lower",
           reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("for", "false omission rate", "The share of opposite decisions that were wrong.", "rate", "lower",
           reveals=Reveals.GROUP, role=Role.TALLIED),
    Metric("accuracy", "accuracy", "The share of decisions that agree with the label.", "rate", "higher",
           reveals=Reveals.PEOPLE, role=Role.TALLIED | Role.HEADLINE | Role.SIZED | Role.WHOLE_MODEL),
    Metric("impact_ratio", "impact ratio", "How often the group gets the favourable decision, over how often the "
           "reference does. 1 is parity. Flagged under 0.8 (four fifths) when the gap is significant.", "ratio", "one",
           reveals=Reveals.CONTRAST, role=Role.UNLABELLED | Role.SIZED,
           contrast=Contrast("selection_rate", favourable=True), judged=1, layer=STRATA),
    Metric("adverse_ratio", "adverse ratio", "The same ratio for the unfavourable outcome. It shows rare harms: 10% "
           "refused against 2% is an impact ratio of 0.92, but 5 here. Flagged from 2 when the gap is "
           "significant, a warning when surely above 1.25, and never clear while its estimate is.", "ratio", "one",
           reveals=Reveals.CONTRAST,
           role=Role.UNLABELLED | Role.COMPLEMENT, contrast=Contrast("", favourable=False), judged=4, layer=STRATA),
    Metric("fpr_ratio", "false positive rate ratio", "The group's false positive rate over the reference's. "
           f"{_ERROR_RATIO}", "ratio", "one", "Aequitas", reveals=Reveals.CONTRAST, contrast=Contrast("fpr"), judged=5),
    Metric("fnr_ratio", "false negative rate ratio", "The group's false negative rate over the reference's. "
           f"{_ERROR_RATIO}", "ratio", "one", "Aequitas", reveals=Reveals.CONTRAST, contrast=Contrast("fnr"), judged=6),
    Metric("fdr_ratio", "false discovery rate ratio", "The group's false discovery rate over the reference's. "
           f"{_ERROR_RATIO}", "ratio", "one", "Aequitas", reveals=Reveals.CONTRAST, contrast=Contrast("fdr"), judged=7),
    Metric("tpr_ratio", "true positive rate ratio", "The group's true positive rate over the reference's: equal "
           f"opportunity. {_ERROR_RATIO}", "ratio", "one", reveals=Reveals.CONTRAST, contrast=Contrast("tpr"),
           role=Role.COMPLEMENT, judged=8),
    Metric("tnr_ratio", "true negative rate ratio", "The group's true negative rate over the reference's. "
           f"{_ERROR_RATIO}", "ratio", "one", reveals=Reveals.CONTRAST, contrast=Contrast("tnr"),
           role=Role.COMPLEMENT, judged=9),
    Metric("precision_ratio", "precision ratio", f"The group's precision over the reference's. {_ERROR_RATIO}", "ratio",
           "one", reveals=Reveals.CONTRAST, contrast=Contrast("precision"), role=Role.COMPLEMENT, judged=10),
    Metric(WIDEST, "widest ratio", "The ratio that the item names, against the comparator that gives the group a worse "
           "verdict than the reference does.", "ratio", reveals=Reveals.CONTRAST, role=_WIDEST | Role.RESTATES),
    Metric("below_four_fifths", "under four fifths", "1 if the favourable rate is strictly under 4/5 of the highest "
           "rate of any known group with 2% of the people, whether or not chance could explain it.", "count", "",
           "29 CFR 1607.4(D)", reveals=Reveals.TABLE, role=Role.RESTATES | Role.UNLABELLED),
    Metric("z", "z", "The gap to the reference in standard errors, for the metric in the item.",
           reveals=Reveals.CONTRAST, role=Role.RESTATES | Role.TELLING),
    Metric("p_value", "p-value", "The chance of so wide a gap, either way, if the true rates were equal. It is not "
           "adjusted for the audit's other tests; verdicts are.", "probability", reveals=Reveals.CONTRAST,
           role=Role.RESTATES | Role.TELLING),
    Metric("shortfall", "shortfall", "How many more people of the group would have had the favourable outcome at the "
           "reference's rate.", "count", reveals=Reveals.CONTRAST, role=Role.RESTATES | Role.UNLABELLED | Role.TELLING),
    Metric("worst_case_ratio", "worst case", "The lowest impact ratio possible if the people of unknown group belong "
           "to this group or the reference.", "ratio", reveals=Reveals.TABLE, role=Role.RESTATES),
    Metric("best_case_ratio", "best case", "The highest impact ratio possible if the people of unknown group belong "
           "to this group or the reference.", "ratio", reveals=Reveals.TABLE, role=Role.RESTATES),
    Metric("independence", "independence gap", "The gap in selection rates, averaged over all pairs of groups. 0 is "
           "parity.", "number", "lower", MECATI, reveals=Reveals.TABLE, role=Role.UNLABELLED),
    Metric("separation_tpr", "separation gap (TPR)", "The gap in true positive rates, averaged over all pairs of "
           "groups.", "number", "lower", MECATI, reveals=Reveals.TABLE),
    Metric("separation_fpr", "separation gap (FPR)", "The gap in false positive rates, averaged over all pairs of "
           "groups.", "number", "lower", MECATI, reveals=Reveals.TABLE),
    Metric("demographic_parity_difference", "demographic parity difference", "The widest gap in selection rates "
           "between two groups. Tiny groups can decide it.", "number", "lower", "Fairlearn", reveals=Reveals.TABLE,
           role=Role.UNLABELLED),
    Metric("accuracy_difference", "accuracy difference", "The widest gap in accuracy between two groups.", "number",
           "lower", "Fairlearn", reveals=Reveals.TABLE),
    Metric("equalized_odds_difference", "equalized odds difference", "The larger of the widest gaps in true and in "
           "false positive rates.", "number", "lower", "Fairlearn", reveals=Reveals.TABLE),
    Metric("fnr_min_max", "lowest over highest FNR", "The lowest false negative rate of any group over the highest. "
           "1 is parity.", "ratio", "higher", "Fairlearn", reveals=Reveals.TABLE),
    Metric("fpr_min_max", "lowest over highest FPR", "The lowest false positive rate of any group over the highest. "
           "1 is parity.", "ratio", "higher", "Fairlearn", reveals=Reveals.TABLE),
    Metric("bias_measure", "bias measure", "0.32 x demographic parity difference + 0.12 x equalized odds difference, "
           "as in the paper's results table. Lower is better.", "number", "lower", TEIXEIRA, reveals=Reveals.TABLE),
    Metric("bias_measure_five_term", "bias measure, as printed", "The paper's printed formula, which adds 0.32 x "
           "accuracy difference and 0.12 x the sigmoid of each lowest-over-highest ratio. It is never under 0.12 and "
           "does not give the paper's own table, so do not rank by it.", "number", "", TEIXEIRA, reveals=Reveals.TABLE),
)

PAIRED = (
    Metric("gained", "gained", "People who get the favourable decision here, and did not under the first decision.",
           "count", reveals=Reveals.TABLE, role=Role.HEADCOUNT | Role.UNLABELLED | Role.SIZED),
    Metric("lost", "lost", "People who got the favourable decision under the first decision, and do not here.", "count",
           reveals=Reveals.TABLE, role=Role.HEADCOUNT | Role.UNLABELLED | Role.SIZED),
    Metric("paired_change", "paired change", "The group's favourable rate here minus that under the first decision, "
           "among the same people. A warning where it falls by 0.01 or more, significantly, and further than for "
           "everyone else.", "number", "", "McNemar", reveals=Reveals.TABLE, role=Role.UNLABELLED | Role.SIZED),
)

LIKE_WITH_LIKE = (
    Metric("adjusted_impact_ratio", "like-with-like ratio", "The impact ratio among people at the same level of the "
           "legitimate factor, combined over the levels. Judged as the impact ratio is.", "ratio", "one",
           "Mantel and Haenszel", reveals=Reveals.LEVELS, role=Role.UNLABELLED, judged=2, layer=STRATA),
    Metric(ADJUSTED_ADVERSE, "like-with-like adverse ratio", "The same for the unfavourable outcome, judged as the "
           "adverse ratio is.", "ratio", "one", "Mantel and Haenszel", reveals=Reveals.LEVELS,
           role=Role.UNLABELLED | Role.COMPLEMENT, judged=11, layer=STRATA),
    Metric(WIDEST_IN_STRATUM[True], "widest ratio", "The impact ratio in the item's stratum, against the comparator "
           "that gives the group a worse verdict than that stratum's reference does.", "ratio",
           reveals=Reveals.CONTRAST, role=_WIDEST, layer=STRATA),
    Metric(WIDEST_IN_STRATUM[False], "widest adverse ratio", "The same for the adverse ratio.", "ratio",
           reveals=Reveals.CONTRAST, role=_WIDEST, layer=STRATA),
)

LL144 = (
    Metric("unknown", "of unknown category", "People assessed whose category in this table is not known.", "count", "",
           "Local Law 144", reveals=Reveals.NOBODY, role=Role.HEADCOUNT),
    Metric("unknown_people", "individuals of unknown category", "Where people repeat: the people behind the "
           "assessments of unknown category.", "count", "", "Local Law 144", reveals=Reveals.NOBODY,
           role=Role.HEADCOUNT),
    Metric("left_out", "left out of the ratios", "Marks a category under 2% of the data that has no impact ratio.",
           "count", "", "Local Law 144", reveals=Reveals.NOBODY),
)

SCORES = (
    Metric("score_quantile", "score", "The group's 5th percentile, quartile, median or 95th percentile, as the item "
           f"says. Rounded in a group of up to {ROUNDED_UP_TO}.",
           reveals=Reveals.GROUP),
    Metric("mean_score", "mean score", f"The group's average score, from {FEWEST} people up.", reveals=Reveals.PEOPLE,
           role=Role.UNLABELLED | Role.SIZED),
    Metric("score_deviation", "spread of scores", "The standard deviation of the group's scores.",
           reveals=Reveals.GROUP),
    Metric("score_reference", "reference for scores", "Marks the group that scores are compared with: the one you "
           "named, or else the one whose mean is most surely the most favourable.", "count", reveals=Reveals.REFERENCE,
           role=Role.OF_SCORES | Role.TELLING),
    Metric("standardised_mean_difference", "standardised difference", "The group's mean score minus the reference's, "
           "in pooled standard deviations. A warning from 0.2 when significant.", "number", "zero", "Cohen",
           reveals=Reveals.CONTRAST, role=Role.OF_SCORES),
    Metric("score_difference", "score difference", "The group's mean score minus the reference's, in the score's own "
           "units.", "number", "zero", reveals=Reveals.CONTRAST, role=Role.OF_SCORES),
    Metric("auc_difference", "difference in AUC", "The group's AUC minus the reference's. A warning from 0.05 when "
           "significant.", "number", "zero", reveals=Reveals.CONTRAST, role=Role.OF_SCORES),
    Metric("calibration_gap", "calibration gap", "For scores from 0 to 1: the group's observed rate less its mean "
           "score. Above 0, the named outcome is commoner than the score says.", "number", "zero",
           reveals=Reveals.GROUP),
    Metric("calibration_difference", "difference in calibration", "The group's calibration gap minus the reference's. "
           "A warning from 0.05 when significant.", "number", "zero", reveals=Reveals.CONTRAST, role=Role.OF_SCORES),
    Metric("absolute_error_ratio", "absolute error ratio", "The group's mean absolute error over the reference's. A "
           "warning from 1.25 when significant.", "ratio", "one", reveals=Reveals.CONTRAST, role=Role.OF_SCORES),
    Metric(WIDEST_SCORE_GAP, "widest gap", "The gap in scores that the item names, against the comparator that earns "
           "the group a warning where the reference does not.", reveals=Reveals.CONTRAST,
           role=_WIDEST | Role.RESTATES | Role.OF_SCORES),
    Metric("auc", "AUC", "The chance that someone with the named label is ranked above someone without it. 0.5 is a "
           "coin toss and 1 is perfect.", "number", "higher", reveals=Reveals.GROUP, role=Role.HEADLINE),
    Metric("calibration", "observed rate", "Among people with scores in the item's range, the share whose label is "
           "the named outcome. A score that means the same for everyone gives like rates in every group.", "rate",
           reveals=Reveals.PEOPLE, layer=BANDS, adds_to="base_rate"),
    Metric("calibration_error", "calibration error", "For scores from 0 to 1: the mean distance between score and "
           "observed rate, over ten equal ranges. Chance inflates it in small groups.", "number", "lower",
           reveals=Reveals.LEVELS, layer=BANDS),
    Metric("mean_error", "mean error", "Score minus target, on average: above 0 the group is overestimated.", "number",
           "zero", reveals=Reveals.PEOPLE),
    Metric("mean_absolute_error", "mean absolute error", "The average distance from score to target.", "number",
           "lower", reveals=Reveals.GROUP),
    Metric("root_mean_squared_error", "root mean squared error", "Like the mean absolute error, with more weight on "
           "large misses.", "number", "lower", reveals=Reveals.GROUP),
    Metric("error_difference", "difference in error", "The group's mean error minus the reference's, in pooled "
           "standard deviations. A warning from 0.2 when significant.", "number", "zero", reveals=Reveals.CONTRAST,
           role=Role.OF_SCORES),
)
# fmt: on

"""Metrics of the imbalance study and the news-source audit."""

from .metric import MECATI, TEIXEIRA, Metric, Role

# fmt: off
STUDY = (
    Metric("runs", "Runs", "How many resampled data sets had a model fitted and tested.", "count", source=MECATI),
    Metric("spearman", "Spearman correlation", "Whether runs with more balance rank lower in unfairness (towards -1) "
           "or higher (towards 1). The interval treats permutations, not seeds, as the independent units.",
           source=MECATI),
    Metric("imbalance_effect", "Effect of imbalance", "How much wider a gap is under Power2 and HalfHigh than under "
           "Balance, once the gap that shuffled groups show by chance is taken out of each. 0.01 is one percentage "
           "point.", better="lower"),
    Metric("people_needed", "More people needed", "The fewest people to add to a group for all four balance indexes "
           "to reach their warning levels. Reaching them removes a sign of risk; it says nothing of how anyone is "
           "treated.", "count", "lower"),
)

SOURCES = (
    Metric("articles", "Articles", "An outlet's distinct articles that have usable text.", "count",
           role=Role.HEADCOUNT),
    Metric("field_filled", "Field filled", "The share of an outlet's articles with text in this column.", "rate"),
    Metric("similarity", "Similarity", "The cosine between two outlets' pooled articles on an event: 1 for the same "
           "words, 0 for none in common. Overall, a weighted mean of the events. Few articles lower it by chance "
           "alone.", source=TEIXEIRA),
    Metric("divergence", "Divergence", "How far an outlet's coverage lies from that of the median other outlet, from "
           "0 to 1, corrected for the number of articles and, unless style is kept, for its constant style. "
           "Flagged when both significant and large. It is a lead to follow, and does not say who is right.",
           better="lower"),
    Metric("divergence_with_style", "Divergence with style", "The overall divergence with an outlet's constant style "
           "left in. Where only this is high, the outlet differs alike on every event: a house style, or a slant."),
    Metric("divergence_by_chance", "Divergence by chance", "What 95 in 100 random draws of as many articles, from "
           "the same events, stay under."),
    Metric("divergence_large", "Large divergence", "Where a divergence starts to count as large: 1.5 times as far, "
           "or 1.5 times less similar, than the median other outlet, and at least 15% of the distance between two "
           "articles on one event."),
    Metric("divergence_p", "Divergence p-value", "How often random draws give any outlet so unusual a divergence. It "
           "allows for all the outlets tried, is significant at 0.01, and is never under 0.002. Undefined under five "
           "articles.", "probability"),
    Metric("story_overlap", "Story overlap", "How many of the other outlets' key terms for an event this outlet "
           "uses, out of those expected for its amount of text. From 60% up, it seems to tell the same story; up to "
           "40%, another story.", "rate"),
    Metric("distinctive_term", "Distinctive term", "The number of an outlet's articles with a term that it uses far "
           "more than others on the same events.", "count"),
)
# fmt: on

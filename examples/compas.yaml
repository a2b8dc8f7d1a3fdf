# Fairness of the COMPAS risk decisions (ProPublica's data, as prepared by Aequitas).
# Get compas_for_aequitas.csv from examples/data in https://github.com/dssg/aequitas and, in its folder, run:
#   audit-tui run --spec PATH/TO/compas.yaml
data: compas_for_aequitas.csv
protected: [race, sex, age_cat]
label: label_value
prediction: score
adverse: 1
reference: [race=Caucasian, sex=Male, age_cat=25 - 45]

name: dataset
title: Dataset transparency
version: "1"
credit: >-
  Categories and topics follow Teixeira et al., "A Multidimensional Approach to Ethical AI Auditing".
  The wording is audit-tui's own.
categories:
  - name: Provenance and Collection
    questions:
      - id: origin
        text: Is it published where the data came from?
        help: >-
          A full yes names every source, who holds it and, for personal data, why it was first gathered.
          Look for a datasheet or data register that readers outside the team can reach.
        articles: [Article 10(2)(b), Annex IV(2)(d)]
      - id: collection
        text: Is it published how the data was collected?
        help: >-
          A full yes says who collected it, when, with which instruments, and how any labels were assigned.
          Look for a collection protocol, the forms used, or the labelling instructions.
        articles: [Article 10(2)(b), Annex IV(2)(d)]
  - name: Scope and Purpose
    questions:
      - id: scope
        text: Does the documentation say what the data covers?
        help: >-
          A full yes gives the period, the places, the kind of case that one row stands for, and what was
          left out on purpose. Check the stated scope against the number of rows in this audit.
        articles: [Article 10(4), Annex IV(2)(d)]
        evidence:
          - metrics: [rows_read]
      - id: purpose
        text: Does the documentation say what the data is meant for?
        help: >-
          A full yes names the tasks that the data suits, and what its outcome column is assumed to measure.
          Look for a statement of purpose that predates its use in this system.
        articles: [Article 10(2)(d)]
  - name: Metadata
    questions:
      - id: metadata
        text: Does a metadata file come with the data?
        help: >-
          A full yes explains every column, with its unit, its codes and how an unknown value is written,
          and carries the data's version. Compare the code book with the columns that are really there.
        articles: [Annex IV(2)(d)]
  - name: Preparation
    questions:
      - id: processing
        text: Is each step from the source to the final data documented?
        help: >-
          A full yes lets someone else rebuild the data: every filter, join, correction and filled-in value,
          in order. Look for versioned scripts, and row counts before and after each step.
        articles: [Article 10(2)(c), Annex IV(2)(d)]
      - id: recommended-processing
        text: Are users told how to prepare the data before they use it?
        help: >-
          A full yes advises on splits, weights, blanks and columns to leave out, or says that nothing is
          needed. Look for usage notes or a reference script.
        articles: [Article 10(2)(c)]
  - name: Correctness
    questions:
      - id: completeness
        text: Has the data been tested for gaps, with a reason given for each one found?
        help: >-
          A full yes reports missing values and missing cases, per group where possible, and why they are
          acceptable. Look for a dated quality report that accounts for the rows this audit left out.
        articles: [Article 10(2)(h), Article 10(3)]
        evidence:
          - metrics: [rows_excluded, rows_used]
      - id: coverage
        text: Does the documentation say which people the data represents?
        help: >-
          A full yes gives the share of each relevant group beside its share among the people whom the
          system will affect. The documented shares should match those measured here.
        articles: [Article 10(3), Article 10(4)]
        evidence:
          - metrics: [imbalance_ratio, shannon]
      - id: sampling
        text: Is the sampling explained, with the biases that it may bring?
        help: >-
          A full yes says how cases were chosen and who was less likely to be included, such as applicants
          who were refused and so have no outcome. The explanation should cover any gap measured here.
        articles: [Article 10(2)(f), Annex IV(2)(d)]
        evidence:
          - metrics: [disparate_impact, imbalance_ratio]
  - name: Privacy
    questions:
      - id: anonymisation
        text: Is it disclosed whether and how the data was anonymised?
        help: >-
          A full yes says what was removed, coarsened or replaced by pseudonyms, and what risk of recognising
          a person remains. Look for a description of the method and a re-identification test.
        articles: [Article 10(5)]
  - name: License
    questions:
      - id: licence
        text: Are the terms for using and passing on the data stated?
        help: >-
          A full yes is a licence or contract that travels with the data and covers commercial use, changes
          and redistribution. Check that it permits the use being audited.
  - name: Restrictions and Risks
    questions:
      - id: risks
        text: Are the risks of using the data documented?
        help: >-
          A full yes names the uses to avoid and the people who could be harmed, also through columns that
          stand in for a protected attribute. The list should mention what this audit flags in the labels.
        articles: [Article 9(2), Article 10(2)(f)]
        evidence:
          - metrics: [disparate_impact, proxy_auc]

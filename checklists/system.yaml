name: system
title: System transparency
version: "1"
credit: >-
  Categories and topics follow Teixeira et al., "A Multidimensional Approach to Ethical AI Auditing".
  The wording is audit-tui's own.
categories:
  - name: Purpose
    questions:
      - id: intended-use
        text: Is the system's intended use written down?
        help: >-
          A full yes names the decision that it supports, who operates it, whom it affects and in which
          setting. Look in the instructions for use, and compare them with how it is used today.
        articles: [Article 13(3)(b)(i), Annex IV(1)(a)]
      - id: misuse
        text: Are users warned of the misuse that an assessment has foreseen?
        help: >-
          A full yes takes both an assessment of likely misuse and warnings that reach the operators.
          Look for the assessment, and for each of its cases in the manual or on screen.
        articles: [Article 9(2)(b), Article 13(3)(b)(iii)]
      - id: goals
        text: Does the system have goals that can be measured?
        help: >-
          A full yes gives each goal a metric and a target, set before testing. Look for acceptance criteria,
          and compare them with the figures measured here.
        articles: [Article 9(8), Annex IV(2)(b)]
        evidence:
          - metrics: [accuracy, auc]
  - name: Usage
    questions:
      - id: procedure
        text: Is there a written procedure for operating the system?
        help: >-
          A full yes takes a new operator from set-up to a finished decision, including when to stop and ask.
          Look for a current manual that operators say they use.
        articles: [Article 13(2), Annex IV(1)(h)]
      - id: inputs-outputs
        text: Are the system's inputs and outputs specified?
        help: >-
          A full yes gives the meaning, format and valid range of each input and output. Look for a schema or
          interface description that matches the deployed version.
        articles: [Article 13(3)(b)(vi), Annex IV(2)(b)]
      - id: examples
        text: Does the documentation include worked examples?
        help: >-
          A full yes follows an ordinary case and a borderline case from input to decision. Try one, and see
          whether the system still gives the printed result.
        articles: [Article 13(2)]
      - id: support
        text: Do users know whom to contact for support?
        help: >-
          A full yes is a named, staffed contact given where users will look for it. Evidence is the contact
          in the instructions, and a record of requests that were answered.
        articles: [Article 13(3)(a)]
  - name: Interpretation
    questions:
      - id: reading-outputs
        text: Are users told how to read the outputs?
        help: >-
          A full yes says what a score or class means, how uncertain it is, and what it does not show. Look
          for guidance in plain words that agrees with the measured error rates.
        articles: [Article 13(3)(b)(vii), Article 14(4)(c)]
        evidence:
          - metrics: [precision, npv]
      - id: explanations
        text: Can the system explain an individual output?
        help: >-
          A full yes gives operators the main reasons for any one result, in terms that the person affected
          could follow. Ask for the explanation of a refused case.
        articles: [Article 13(3)(b)(iv), Article 86]
      - id: decision-guidance
        text: Is there guidance on turning an output into a decision?
        help: >-
          A full yes says which threshold applies, what else to weigh, and when to overrule the system. Look
          for the rule, and for recorded cases in which it was overruled.
        articles: [Article 13(3)(d), Article 14(4)(d)]
  - name: Architecture and Development
    questions:
      - id: architecture
        text: Is the system's architecture documented?
        help: >-
          A full yes shows the components, the kind of model, how data flows between them, and why this design
          was chosen. Look for a diagram that matches what is deployed.
        articles: [Annex IV(2)(b), Annex IV(2)(c)]
      - id: scalability
        text: Is it documented how far the system can be scaled or adapted?
        help: >-
          A full yes gives the load that it was tested at, and which changes of setting or population need a
          new assessment. Look for load tests and a list of permitted changes.
        articles: [Article 13(3)(c), Annex IV(2)(f)]
      - id: baselines
        text: Are the baselines and pre-trained models that it builds on named?
        help: >-
          A full yes lists each with its version, its source and any changes made, and the simpler methods
          that the system was compared with. Look for a bill of materials and a comparison table.
        articles: [Annex IV(2)(a)]
  - name: Training
    questions:
      - id: training-data
        text: Is the training data described?
        help: >-
          A full yes identifies the exact data, its size and make-up, and how it was split for validation and
          testing. Look for a datasheet with a version or checksum.
        articles: [Article 10(2), Annex IV(2)(d)]
        evidence:
          - metrics: [rows_used, imbalance_ratio]
      - id: training-limits
        text: Are the limits of the training method and its data stated?
        help: >-
          A full yes says how the model was fitted, what that assumes, and for whom the data is too thin to
          rely on. The statement should cover the imbalance and label gaps measured here.
        articles: [Article 10(2)(h), Annex IV(3)]
        evidence:
          - metrics: [disparate_impact, imbalance_ratio]
      - id: resources
        text: Are the hardware and resources that it needs documented?
        help: >-
          A full yes gives the hardware, time and memory for training and for running the system. Look for
          figures taken from job logs.
        articles: [Article 13(3)(e), Annex IV(2)(c)]
        evidence:
          - metrics: [train_seconds, model_bytes]
  - name: Risk and Security
    questions:
      - id: risks
        text: Are the system's risks documented?
        help: >-
          A full yes lists risks to health, safety and rights, each with a measure and what remains after it.
          Look for a maintained risk register that includes the gaps flagged here.
        articles: [Article 9(2), Annex IV(5)]
        evidence:
          - metrics: [impact_ratio, fpr_ratio, fnr_ratio]
      - id: patching
        text: Is there a process for fixing faults and releasing patches?
        help: >-
          A full yes says how a fault is reported, who fixes it by when, and how users hear of it. Follow one
          recent fault from its report to its release.
        articles: [Article 13(3)(e), Article 20]
      - id: cybersecurity
        text: Are the cybersecurity measures documented?
        help: >-
          A full yes covers the data, the model and the service, including inputs crafted to change a decision.
          Look for a threat model and a recent penetration test.
        articles: [Article 15(5), Annex IV(2)(h)]
        evidence:
          - metrics: [flip_rate]
  - name: Testing and Accuracy
    questions:
      - id: tests
        text: Are the test protocols available, with their results?
        help: >-
          A full yes gives the test data, the metrics and the results per affected group, dated and signed.
          The reported figures should be close to those measured here.
        articles: [Article 15(3), Annex IV(2)(g)]
        evidence:
          - metrics: [accuracy, auc, accuracy_difference]
      - id: monitoring
        text: Is the monitoring of the running system open to inspection?
        help: >-
          A full yes shows users or overseers what is tracked, how often, and the latest results. Look for a
          monitoring plan and its last two reports.
        articles: [Article 72, Annex IV(9)]
      - id: error-handling
        text: Is it documented what happens when the system makes an error?
        help: >-
          A full yes says how a wrong or missing output is noticed, who corrects it, and how the person
          affected is told. Look for an incident procedure and its log.
        articles: [Article 15(4), Article 73]
        evidence:
          - metrics: [accuracy]
  - name: Robustness
    questions:
      - id: real-world-tests
        text: Are results from tests in real conditions published?
        help: >-
          A full yes reports a pilot or shadow run with real cases and real operators, and how it differed from
          the laboratory results. Look for the pilot's report.
        articles: [Article 9(7), Article 60]
      - id: failure-scenarios
        text: Are the situations in which the system fails published?
        help: >-
          A full yes describes the inputs, groups and conditions for which results get worse, with figures.
          It should include any weakness that this audit finds.
        articles: [Article 13(3)(b)(ii), Article 13(3)(b)(v)]
        evidence:
          - metrics: [flip_rate, accuracy_difference]

task: syllobench
class: !function syllobench.harness.task.Syllogisms
test_split: test
doc_to_text: id  # The task's class makes the prompt.
doc_to_target: ""
output_type: generate_until
generation_kwargs:
  # The harness would stop at the first empty line, or after 256 tokens, before most answers.
  until: []
  max_gen_toks: 4096
metric_list:
  - {metric: simple_accuracy, aggregation: mean, higher_is_better: true}
  - {metric: explained_accuracy, aggregation: mean, higher_is_better: true}
metadata:
  version: 1

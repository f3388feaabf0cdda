# The steps have more processes than the pod has cores to keep busy. At the CPU's target, another
# GPU would be added while the first had little to do.
- op: replace
  path: /spec/metrics/0/pods/target/averageValue
  value: 600m

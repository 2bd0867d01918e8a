# As release 0.2 reads it. Every later release must too, so never edit this file: add another.
targets: [H100, T4@535]
fleet: fleet-0.2.csv
Driver: 570
toolkit: 12.8
host: x86_64
strict: true
fail_on: [warning, jit]
allow-empty: false
no-deps: true
lib-paths: .
exclude: '*.debug'
platform: linux/amd64
jobs: 2

ignore:
  - rule: no-kernel-image
    path: 'units-one-*'
    kernel: [second_kernel, 'third_*']
    target: H100
    reason: Never launched on Hopper
  - {rule: [no-kernel-image, stub-driver], target: 'T4@535', reason: Being retired}

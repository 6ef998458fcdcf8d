format: neuroservo-flow
version: 1
nodes:
  robot:
    step: arm.two_link
  run:
    step: arm.simulate_pd
    inputs: {robot: robot}
  log:
    step: io.read_dataset
    settings: {path: "samples:trajectories/arm-log.csv"}
  recorded:
    step: dynamics.as_trajectory
    inputs: {data: log, robot: robot}
  following:
    step: arm.simulate_pd
    inputs: {robot: robot, reference: recorded}

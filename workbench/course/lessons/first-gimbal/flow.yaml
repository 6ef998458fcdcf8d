format: neuroservo-flow
version: 1
nodes:
  robot:
    step: gyro.gimbal
  run:
    step: gyro.simulate_corrector
    inputs: {robot: robot}
  log:
    step: io.read_dataset
    settings: {path: "samples:trajectories/gimbal-log.csv"}
  recorded:
    step: dynamics.as_trajectory
    inputs: {data: log, robot: robot}
  following:
    step: gyro.simulate_corrector
    inputs: {robot: robot, reference: recorded}

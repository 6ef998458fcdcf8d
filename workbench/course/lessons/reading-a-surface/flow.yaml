format: neuroservo-flow
version: 1
nodes:
  images:
    step: io.read_images
    settings: {source: "samples:surfaces"}
  photo:
    step: io.pick_image
    inputs: {images: images}
  cropped:
    step: surface.crop
    inputs: {image: photo}
  depth:
    step: surface.grey_to_depth
    inputs: {image: cropped}
  levelled:
    step: surface.level
    inputs: {height: depth}
  subgraphs:
    step: surface.moment_subgraphs
    inputs: {height: levelled}
  local:
    step: surface.local_moments
    inputs: {height: levelled}
    settings: {window: 15}
  measured:
    step: surface.read_heights
    settings: {path: "samples:heights/ground-profile.csv"}
  roughness:
    step: surface.roughness
    inputs: {heights: measured}
  features:
    step: surface.moment_features
    inputs: {images: images}
    settings: {scales: [0, 1, 4]}
  correlation:
    step: stats.correlate
    inputs: {table: features, other: images}
  table:
    step: io.read_dataset
    settings: {path: "samples:surfaces/labels.csv"}
  table_correlation:
    step: stats.correlate
    inputs: {table: table}

format: neuroservo-flow
version: 1
nodes:
  images:
    step: io.read_images
    settings: {source: "samples:surfaces"}
  model:
    step: surface.train_predictor
    inputs: {images: images}
    settings: {test_share: 0.2, validation_share: 0.15, epochs: 1000}
  held_out:
    step: surface.evaluate
    inputs: {model: model, images: images}
  new_images:
    step: io.read_images
    settings: {source: "samples:new-surfaces"}
  predictions:
    step: surface.predict
    inputs: {model: model, images: new_images}
  saved_model:
    step: surface.read_model
    settings: {path: "samples:models/finish-and-sa.nc"}
  saved_predictions:
    step: surface.predict
    inputs: {model: saved_model, images: new_images}

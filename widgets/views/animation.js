// Replays a trajectory that was sent once, and moves the time cursor of the plots beside it.

function floats(base64) {
  return new Float32Array(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer)
}

// A point of one body in the world, between two frames of poses [R | p].
function placed(layer, body, point, time) {
  const last = layer.frames - 1
  const at = last * Math.min(Math.max((time - layer.start) / (layer.end - layer.start || 1), 0), 1)
  const frame = Math.floor(at), share = at - frame
  const world = (index, row) => {
    const pose = layer.poses, i = (index * layer.bodies + body) * 12 + 4 * row
    return pose[i] * point[0] + pose[i + 1] * point[1] + pose[i + 2] * point[2] + pose[i + 3]
  }
  return [0, 1, 2].map((row) => (1 - share) * world(frame, row) + share * world(Math.min(frame + 1, last), row))
}

export function render({ model, el, view }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties)
  const canvas = make("canvas", { role: "img", ariaLabel: "Animation of the mechanism" })
  const button = make("button", { type: "button" })
  const slider = make("input", { type: "range", step: "any", ariaLabel: "Time" })
  const clock = make("output", {})
  const bar = make("div", { className: "bar" })
  bar.append(button, slider, clock)
  el.append(canvas, bar)

  let scene = null, time = 0, playing = !matchMedia("(prefers-reduced-motion)").matches
  let yaw = 0, pitch = 0, lastTick = null, request = null, onScreen = true
  const cursor = () => view.model.document?.get_model_by_id(model.cursor)

  function paint() {
    const size = canvas.clientWidth, ratio = devicePixelRatio
    if (!scene || !size) return
    canvas.width = canvas.height = size * ratio
    const pen = canvas.getContext("2d"), zoom = 0.46 * size / scene.reach
    pen.setTransform(ratio, 0, 0, ratio, ratio * size / 2, ratio * size / 2)
    pen.lineJoin = pen.lineCap = "round"
    const project = ([x, y, z]) => {
      const across = x * Math.cos(yaw) + y * Math.sin(yaw), away = y * Math.cos(yaw) - x * Math.sin(yaw)
      return [zoom * across, -zoom * (z * Math.cos(pitch) + away * Math.sin(pitch)), away * Math.cos(pitch) - z * Math.sin(pitch)]
    }
    const stroke = (points, colour, width, alpha) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha })
      pen.beginPath()
      for (const [x, y] of points) pen.lineTo(x, y)
      pen.stroke()
    }
    for (const layer of scene.layers) {
      const pieces = scene.outline.flatMap((lines, body) => lines.flatMap((line) => {
        const points = line.map((point) => project(placed(layer, body, point, time)))
        return points.slice(1).map((point, i) => ({ ends: [points[i], point], body }))
      }))
      // Far pieces first, so that near ones cover them.
      pieces.sort((a, b) => b.ends[0][2] + b.ends[1][2] - a.ends[0][2] - a.ends[1][2])
      for (const { ends, body } of pieces) {
        const width = body === 0 ? 2 : scene.flat ? 7 : 3.5
        if (layer.ghost) stroke(ends, "#999999", Math.min(width, 2), 0.8)
        else stroke(ends, scene.colours[body], width, 1)
      }
      if (scene.tip && !layer.ghost) {
        const past = Array.from({ length: 300 }, (_, i) => layer.start + (time - layer.start) * i / 299)
        stroke(past.map((then) => project(placed(layer, layer.bodies - 1, scene.tip, then))), "#CC79A7", 1.5, 0.9)
      }
    }
  }

  function seek(to) {
    if (!scene) return
    time = Math.min(Math.max(to, scene.start), scene.end)
    slider.value = time
    clock.textContent = `${time.toFixed(2)} s`
    cursor()?.setv({ location: time })
    paint()
  }

  function tick(now) {
    request = null
    if (!playing || !onScreen || !scene) return (lastTick = null)
    // Thirty frames a second are enough, and each one repaints the plots too.
    if (lastTick === null || now - lastTick > 30) {
      const next = time + (lastTick === null ? 0 : (now - lastTick) / 1000)
      seek(next > scene.end ? scene.start : next)
      lastTick = now
    }
    request = requestAnimationFrame(tick)
  }

  function play(wanted) {
    playing = wanted
    button.textContent = playing ? "Pause" : "Play"
    if (playing) request ??= requestAnimationFrame(tick)
    else model.time = time
  }

  function load() {
    if (!model.scene?.layers) return
    if (!scene && !model.scene.flat) [yaw, pitch] = [0.6, 0.4]
    scene = { ...model.scene, layers: model.scene.layers.map((layer) => ({ ...layer, poses: floats(layer.poses) })) }
    Object.assign(slider, { min: scene.start, max: scene.end })
    canvas.style.cursor = scene.flat ? "default" : "grab"
    seek(time)
    play(playing)
  }

  button.addEventListener("click", () => play(!playing))
  slider.addEventListener("input", () => { seek(slider.valueAsNumber); if (playing) play(false) })
  slider.addEventListener("change", () => play(false))
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || !scene || scene.flat) return
    yaw -= event.movementX / 100
    pitch = Math.min(Math.max(pitch + event.movementY / 100, -1.5), 1.5)
    paint()
  })
  const watcher = new IntersectionObserver((entries) => {
    onScreen = entries.at(-1).isIntersecting
    if (onScreen) { paint(); play(playing) }
  })
  watcher.observe(canvas)
  // A click on a plot moves the cursor, and the animation follows it.
  const follow = () => {
    const location = cursor()?.location
    if (location != null && location !== time) { seek(location); play(false) }
  }
  cursor()?.properties.location.change.connect(follow)
  model.on("scene", load)
  model.on("remove", () => {
    playing = false
    watcher.disconnect()
    cursor()?.properties.location.change.disconnect(follow)
  })
  load()
}

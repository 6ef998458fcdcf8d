// Thumbnails as buttons. Names are set as text, never as markup.
export function render({ model, el }) {
  const grid = document.createElement("div")
  grid.className = "grid"
  const dialog = document.createElement("dialog")
  dialog.addEventListener("click", () => dialog.close())

  function figure({ name, notes, picture }) {
    const image = Object.assign(document.createElement("img"), { src: picture, alt: "" })
    const lines = [name.split("/").at(-1), ...notes].map((text) =>
      Object.assign(document.createElement("div"), { textContent: text }))
    return [image, ...lines]
  }

  function highlight() {
    for (const button of grid.children) button.setAttribute("aria-pressed", button.value === model.chosen)
  }

  function fill() {
    grid.replaceChildren(...model.cards.map((card) => {
      const button = Object.assign(document.createElement("button"), { value: card.name, title: card.name, className: "card" })
      button.append(...figure(card))
      button.addEventListener("click", () => model.send_msg(card.name))
      return button
    }))
    highlight()
  }

  model.on("cards", fill)
  model.on("chosen", highlight)
  model.on("msg:custom", (card) => {
    dialog.replaceChildren(...figure(card))
    dialog.showModal()
  })
  fill()
  el.append(grid, dialog)
}

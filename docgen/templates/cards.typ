{% import "blocks.typ" as blocks with context %}
{% include "style.typ" %}

#let (card-width, card-height, edge) = (2.5in, 3.5in, 4.5mm)
#let (left-edge, top-edge) = ((paper-width - 3 * card-width) / 2, (paper-height - 3 * card-height) / 2)
#let (room-across, room-down) = (card-width - 2 * edge, card-height - 2 * edge - 4mm)
#let cut = 0.3pt + black
#set page(width: paper-width, height: paper-height, margin: (x: left-edge, y: top-edge - 0.1pt), background: {
  for at in range(4) {
    for y in (0mm, paper-height - top-edge + 1mm) { place(top + left, dx: left-edge + at * card-width, dy: y, line(angle: 90deg, length: top-edge - 1mm, stroke: cut)) }
    for x in (0mm, paper-width - left-edge + 1mm) { place(top + left, dx: x, dy: top-edge + at * card-height, line(length: left-edge - 1mm, stroke: cut)) }
  }
})

#let face(name, tag, size, blocks) = block(width: room-across, {
  block(width: 100%, below: 2.2mm, stroke: (bottom: 1pt + gold), inset: (bottom: 1.5mm), {
    let letters = name.clusters().len()
    text(if letters > 60 { 7pt } else if letters > 14 { 9pt } else { 11pt } * if large { 1.2 } else { 1 }, accent, heading(level: 1, strong(smallcaps(name))))
    block(above: 1.5mm, text(8pt, soft, emph(tag)))
  })
  text(size, blocks.join())
})

// Text shrinks to a readable floor, and then continues on another card.
#let faces((name, tag, pieces)) = {
  let blocks = pieces.map(each => each.first())
  let fits(tag, size, some) = measure(face(name, tag, size, some)).height <= room-down
  let sizes = if large { (13pt, 12pt, 11pt, 10pt) } else { (11pt, 10pt, 9pt, 8.5pt, 8pt, 7.5pt, 7pt) }
  let size = sizes.find(size => fits(tag, size, blocks))
  if size != none { return (face(name, tag, size, blocks),) }
  let size = if large { 10pt } else { 8pt }
  let runs = ((),)
  for each in blocks {
    if runs.last() != () and not fits(tag, size, runs.last() + (each,)) { runs.push(()) }
    runs.last().push(each)
  }
  runs.enumerate().map(((at, run)) => {
    let tag = tag + " · " + str(at + 1) + " of " + str(runs.len())
    face(name, tag, (size, 7pt, 6pt, 5pt).find(size => size == 5pt or fits(tag, size, run)), run)
  })
}
{% for part in document.parts %}
#context {
  let deck = ({% for card in part.blocks %}{{ blocks.block(card) }}, {% endfor %}).map(faces).flatten()
  let name = {{ part.title }}
  if deck == () { heading(level: 1, "There are no actions or stat blocks to put on cards.") }
  for sheet in deck.chunks(9) {
    pagebreak(weak: true)
    grid(columns: (card-width,) * 3, rows: card-height, inset: 2mm, ..sheet.map(each => block(
      width: 100%, height: 100%, radius: 2mm, inset: edge - 2mm, fill: tint(paper), stroke: 0.7pt + gold, {
        each
        if name.len() < 60 { place(bottom + right, text(6pt, soft, smallcaps(name))) }
      })))
  }
}
{% endfor %}

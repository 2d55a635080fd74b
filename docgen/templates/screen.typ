{% import "blocks.typ" as blocks with context %}
{% include "style.typ" %}

#let (width, height, gutter) = (paper-height - 18mm, paper-width - 30mm, 4.5mm)
#set page(width: paper-height, height: paper-width, margin: (x: 9mm, top: 9mm, bottom: 10mm), fill: tint(paper),
  footer-descent: 2mm, footer: text(7pt, soft, footer-note))
#set par(leading: 0.42em, spacing: 0.5em)

// A panel's pieces, each kept whole, and whether it goes with the next.
#let pieces((name, tag, blocks)) = {
  let title = block(below: 0.4em, width: 100%, if tag == "section" {
    block(width: 100%, fill: tint(accent), stroke: if ink { (y: 0.8pt) }, inset: (x: 0.4em, y: 0.35em),
      text(1.1em, if ink { black } else { white }, heading(level: 1, strong(smallcaps(name)))))
  } else { text(1.05em, accent, strong(name)) })
  if tag == "section" { ((title, true),) + blocks } else { ((title + blocks.map(each => each.first()).join(), false),) }
}

// The largest type at which all of it fits one page. Below a readable size, it runs on to more pages.
#let screen(name, subtitle, panels) = context {
  let units = ()
  let held = none
  for panel in panels {
    for (piece, leads) in pieces(panel) {
      if leads { held += piece } else { units.push(held + piece); held = none }
    }
  }
  if held != none { units.push(held) }
  let across(size) = if size >= 8.5pt { 3 } else if size >= 7.5pt { 4 } else { 5 }
  let column-width(size) = (width - gutter * (across(size) - 1)) / across(size)
  let pack(heights, gap, limit) = {
    let columns = ((),)
    let used = 0pt
    for (at, each) in heights.enumerate() {
      if used > 0pt and used + each > limit { columns.push(()); used = 0pt }
      columns.last().push(at)
      used += each + gap
    }
    columns
  }
  let chosen = none
  for size in (if large { (14pt, 13pt, 12pt, 11pt) } else { (13pt, 11.5pt, 10pt, 9pt, 8.5pt, 8pt, 7.5pt, 7.2pt, 6.9pt, 6.6pt, 6.3pt, 6pt) }) {
    let heights = units.map(unit => measure(block(width: column-width(size), text(size, unit))).height)
    if heights.all(each => each <= height) and pack(heights, size * 0.8, height).len() <= across(size) {
      let limit = height
      while limit > 30mm and pack(heights, size * 0.8, limit - 2mm).len() <= across(size) { limit -= 2mm }
      chosen = (size, pack(heights, size * 0.8, limit))
      break
    }
  }
  pagebreak(weak: true)
  block(height: 8mm, below: 2mm, width: 100%, stroke: (bottom: 1.2pt + gold),
    { text(if name.len() > 60 { 9pt } else { 19pt }, accent, smallcaps(name)); h(1fr); text(10pt, soft, emph(subtitle)) })
  if chosen == none {
    text(if large { 11pt } else { 7.5pt }, columns(if large { 3 } else { 4 }, gutter: gutter, units.map(unit => block(spacing: 0.9em, unit)).join()))
  } else {
    let (size, columns) = chosen
    text(size, grid(columns: (1fr,) * across(size), column-gutter: gutter,
      ..columns.map(column => stack(spacing: 0.8em, ..column.map(at => block(width: 100%, units.at(at)))))))
  }
}
{% for part in document.parts %}
#screen({{ part.title }}, {{ part.subtitle }}, ({% for panel in part.blocks %}{{ blocks.block(panel) }}, {% endfor %}))
{% endfor %}

#let (accent, gold, stripe, ruling-fill, example-fill, paper) = ({% for colour in colours %}rgb({{ colour }}), {% endfor %})
#let ink = {{ ink }}
#let large = {{ large }}
#let (paper-width, paper-height) = ({{ paper[0] }} * 1mm, {{ paper[1] }} * 1mm)
#let on-cards = {{ document.layout == "cards" }}
#let footer-note = {{ document.footer }}
#let soft = if ink { black } else { luma(75) }
#let tint(colour) = if ink { none } else { colour }

#set document(title: {{ document.title }}, date: none)
#set text(font: "Libertinus Serif", lang: "en", hyphenate: false, fill: if ink { black } else { luma(20) })
#set par(leading: 0.52em, spacing: 0.72em)
#set list(indent: 0.2em, body-indent: 0.5em, spacing: 0.55em, marker: text(fill: accent, "•"))
#set enum(indent: 0.2em, body-indent: 0.5em, spacing: 0.55em)
#show heading: set text(size: 1em, weight: "regular")
// A word wider than its column would run off the page.
#show regex("\S{32,}"): word => word.text.clusters().chunks(8).map(part => box(part.join())).join()

#let spot(anchor) = if anchor != "" [#metadata(none)#label(anchor)]
#let to(anchor, body) = link(label(anchor), body)
#let page-of(anchor) = context counter(page).at(label(anchor)).first()

#let head(level, title, anchor, tag) = if level == 1 and tag == "small" {
  block(above: 1.4em, below: 0.5em, sticky: true, text(0.8em, accent, heading(level: 1, strong(title))))
} else if level == 1 {
  block(above: 1.7em, below: 0.8em, width: 100%, sticky: true, stroke: (bottom: 0.9pt + gold), inset: (bottom: 0.4em), {
    spot(anchor)
    text(1.62em, accent, heading(level: 1, smallcaps(title)))
  })
} else {
  block(above: 1.25em, below: 0.55em, sticky: true, grid(
    columns: (1fr, auto), column-gutter: 0.6em, align: bottom,
    { spot(anchor); text(if level == 2 { 1.17em } else { 1.02em }, accent, heading(level: 2, strong(if level == 2 { title } else { smallcaps(title) }))) },
    if tag != "" { box(width: if tag.len() > 24 { 9em } else { auto }, text(0.86em, soft, emph(tag))) },
  ))
}

#let para(style, leads, anchors, body) = block(sticky: leads, spacing: if style == "term" { 0.62em } else { 0.72em }, {
  anchors.map(spot).join()
  if style == "meta" { show regex("[0-9]+ [A-Z][A-Za-z]*"): box; text(0.9em, soft, par(body)) }
  else if style == "small" { text(if large { 0.75em } else { 0.68em }, soft, par(leading: 0.4em, body)) }
  else if style == "term" { par(hanging-indent: 0.9em, body) }
  else { par(body) }
})

#let bullets(start, ..items) = if start == none { list(..items) } else { enum(start: start, ..items) }

#let rows(aligns, header, letters, widest, narrowest, ..cells) = {
  let kinds = aligns.clusters()
  let count = calc.div-euclid(cells.pos().len(), kinds.len())
  let first = if header == () { 0 } else { 1 }
  let set-in(widths) = table(
    columns: widths,
    align: (x, y) => (l: left, c: center, r: right).at(lower(kinds.at(x))) + (if y < first { bottom } else { top }),
    inset: (x: 0.4em, y: 0.3em),
    stroke: (x, y) => if y < first { (bottom: 0.6pt + gold) } else if ink { (bottom: 0.2pt) },
    fill: (x, y) => if y >= first and calc.even(y - first) { tint(stripe) },
    ..if header != () { (table.header(..header.map(name => text(fill: accent, strong(name)))),) },
    ..cells,
  )
  // A column that fits its text would crush the others if that text were long.
  let widths = kinds.enumerate().map(((at, kind)) => if upper(kind) != kind or (at == 0 and kinds.len() > 4) {
    if widest.at(at) > 24 { 2fr } else { auto }
  } else if kind == "C" { 1fr } else { 3fr })
  block(breakable: count > 18 or letters > 1400, above: if header == () { 0pt } else { 0.7em }, below: if on-cards { 0pt } else { 0.9em }, text(0.92em,
    if kinds.len() < 3 or narrowest.sum() < 22 { set-in(widths) } else {
      // A crowded table shares its width by its longest words, and shrinks until they fit.
      layout(room => {
        let spare = room.width / (narrowest.sum() * 0.5 * text.size)
        let has-long-heads = kinds.zip(narrowest).any(((kind, needs)) => kind == "C" and needs > 7)
        if spare > 1.5 or (spare > 1 and not has-long-heads) { set-in(widths) } else {
          text(calc.min(spare, 1) * 1em, set-in(narrowest.map(needs => needs * 1fr)))
        }
      })
    }))
}

#let callout(sort, title, letters, body) = block(
  width: 100%, breakable: letters > 700, spacing: 0.9em, inset: (x: 0.7em, y: 0.6em),
  fill: tint(if sort == "example" { example-fill } else if sort == "ruling" { ruling-fill } else { stripe }),
  stroke: if sort == "gm" { (paint: accent, thickness: 0.6pt, dash: "dashed") } else { (left: (if ink { 0.6pt } else { 2pt }) + gold) },
  text(0.92em, { block(sticky: true, below: 0.5em, text(fill: accent, strong(smallcaps(title)))); body }),
)

#let statblock(title, subtitle, anchor, letters, stats, body) = block(
  width: 100%, breakable: letters > 1500, spacing: 0.9em, inset: (x: 0.7em, y: 0.6em), fill: tint(stripe), stroke: (y: 1.2pt + gold), {
    spot(anchor)
    block(sticky: true, below: 0.55em, { text(1.15em, accent, strong(smallcaps(title))); h(1fr); text(0.86em, soft, emph(subtitle)) })
    set text(0.92em)
    par(stats.map(((name, value)) => if name.len() + value.len() < 36 { box[#text(fill: accent, strong(name)) #value] } else [#text(fill: accent, strong(name)) #value]).join(h(0.9em, weak: true) + " "))
    body
  },
)

#let chart(title, ..bars) = block(breakable: bars.pos().len() > 20, spacing: 0.9em, text(0.88em, {
  block(below: 0.5em, sticky: true, strong(title))
  grid(columns: (auto, 1fr, auto), column-gutter: 0.5em, row-gutter: 0.3em, align: (right + horizon, left + horizon, right + horizon),
    ..bars.pos().map(((name, length, value)) => (name, rect(width: length * 100%, height: 0.75em, fill: tint(accent), stroke: if ink { 0.4pt }), value)).flatten())
}))

#let tick(filled) = box(width: 0.95em, height: 0.95em, baseline: 0.15em, radius: 1pt, stroke: 0.6pt + accent,
  if filled { place(center + horizon, circle(radius: 0.22em, fill: if ink { none } else { gold }, stroke: if ink { 0.5pt })) })

#let tracker(name, boxes, filled, note) = block(spacing: 0.6em, grid(
  columns: (9em, 1fr, auto), column-gutter: 0.6em, align: horizon,
  text(fill: accent, strong(name)), text(1.25em, range(boxes).map(at => tick(at < filled)).join(" ")), text(0.9em, soft, note),
))

#let fields(..all) = block(spacing: 0.9em, if type(all.pos().first().at(1)) == bool {
  text(0.92em, grid(columns: (1fr,) * (if large { 4 } else { 6 }), gutter: 0.5em, ..all.pos().map(((name, on)) => [#tick(on) #name])))
} else {
  grid(columns: (1fr,) * (if large { 5 } else { 7 }), stroke: 0.5pt + gold, inset: (x: 0.4em, y: 0.4em), fill: tint(stripe),
    ..all.pos().map(((name, value)) => {
      block(below: 0.45em, text(0.74em, soft, name))
      let longest = calc.max(0, ..value.split(" ").map(word => word.clusters().len()))
      show regex("\S{14,}"): word => word.text.clusters().chunks(6).map(part => box(part.join())).join()
      text(if longest > 10 { 0.72em } else if longest > 7 or value.len() > 12 { 0.88em } else { 1.25em }, strong(if value == "" { hide("0") } else { value }))
    }))
})

#let notes() = block(height: 1fr, width: 100%, spacing: 0pt, layout(room => if room.height > 40mm {
  place(dy: 7mm, text(1.3em, accent, smallcaps("Notes")))
  for at in range(2, int(room.height / 7.5mm) + 1) { place(dy: at * 7.5mm, line(length: 100%, stroke: 0.3pt + gold)) }
}))

#let index(title, ..entries) = {
  let all = entries.pos()
  let across = if large { 2 } else if title == "Contents" { 3 } else { 4 }
  let entry((name, note, anchor)) = to(anchor, {
    name
    if note != "" { text(0.85em, soft, emph(" " + note)) }
    box(width: 1fr, repeat(text(fill: gold, "."), gap: 0.2em))
    page-of(anchor)
  })
  if title != "Contents" { head(1, title, "", "") }
  // Filled down each column, in runs short enough for a page.
  for run in all.chunks(across * 40) {
    let down = calc.div-euclid(run.len() + across - 1, across)
    block(spacing: 0.9em, text(if title == "Contents" { 0.95em } else { 0.82em }, grid(columns: (1fr,) * across, column-gutter: 1.6em,
      ..run.chunks(down).map(column => stack(spacing: 0.45em, ..column.map(entry))))))
  }
}

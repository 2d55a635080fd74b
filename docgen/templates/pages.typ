{% import "blocks.typ" as blocks with context %}
#let fitting = json(bytes("{fitting}"))
{% include "style.typ" %}

#let margin = (x: 17mm, top: 21mm, bottom: 18mm)
#let part-title = state("part", "")
#let starts-a-part() = {
  let next = query(selector(<part>).after(here()))
  next != () and next.first().location().page() == here().page()
}
#set page(
  width: paper-width, height: paper-height, margin: margin, fill: tint(paper),
  header: context if not starts-a-part() {
    // The first section to start in this page's left column, or else the one that runs on to it.
    let section = query(heading.where(level: 1).before(here())).at(-1, default: none)
    for each in query(heading.where(level: 1).after(here())) {
      let at = each.location().position()
      if at.page != here().page() { break }
      if at.x < 30mm and at.y < paper-height / 2 { section = each; break }
    }
    set text(if large { 11pt } else { 8.5pt }, soft)
    smallcaps(part-title.get())
    h(1fr)
    if section != none { section.body }
  },
  footer: context text(if large { 10pt } else { 8pt }, soft, { footer-note; h(1fr); text(1.1em, accent, counter(page).display()) }),
)
#let fit(part) = fitting.at(str(part), default: (1, -1))
#let mark(part, block, may-break) = {
  if may-break and block == fit(part).at(1) { colbreak() }
  [#metadata((part, block, may-break, margin.top / 1pt, (paper-height - margin.bottom) / 1pt))<mark>]
}
{% for part in document.parts %}
{% set number = loop.index0 %}

#pagebreak(weak: true)
#set text(size: (if large { 13pt } else { 9.8pt }) * calc.max(fit({{ number }}).first(), if large { 1 } else { 0 }))
#metadata(none)<part>
#mark({{ number }}, -1, false)
#part-title.update({{ part.title }})
#block(width: 100%, below: 1.1em, stroke: (bottom: 1.6pt + gold), inset: (bottom: 0.8em), {
  let name = text(if {{ part.title }}.len() > 60 { 1.6em } else { 2.9em }, accent, weight: "regular", smallcaps({{ part.title }}))
  {% if loop.first %}
  show title: set text(size: 1em / 1.7)
  title(name)
  {% else %}
  heading(level: 1, outlined: false, bookmarked: true, name)
  {% endif %}
  if {{ part.subtitle }} != "" { block(above: 0.8em, text(1.15em, soft, emph({{ part.subtitle }}))) }
})
{% for block in part.opening %}
#text({{ 1.08 if part.blocks and block | block_name == "paragraph" else 1 }} * 1em, {{ blocks.block(block) }})
{% endfor %}
{% if part.blocks %}
#v(0.6em)
#columns(2, gutter: 7mm)[
{% for block in part.blocks %}
#mark({{ number }}, {{ loop.index0 }}, {{ not loop.first and loop.previtem | block_name != "heading" and not loop.previtem.leads | default(false) and block.style | default("") != "small" }})
#{{ blocks.block(block) }}
{% endfor %}
#block(height: 0pt, spacing: 0pt, mark({{ number }}, -1, false))
]
{% else %}
#block(height: 0pt, spacing: 0pt, mark({{ number }}, -1, false))
{% endif %}
{% for block in part.closing %}
#{{ blocks.block(block) }}
{% endfor %}
#block(height: 0pt, spacing: 0pt, mark({{ number }}, {{ -2 if part.closing else -1 }}, false))
{% if part.notes %}
#notes()
{% endif %}
{% endfor %}

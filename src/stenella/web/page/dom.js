// Making elements. Text only ever goes in as text nodes, so that no label or name becomes markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** A cleared context that draws in CSS pixels, with the canvas's size in them. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Calls `move` during a drag, then `end`, or `click` if the pointer stayed put. */
export function onDrag(canvas, { move, end, click }) {
  const point = (event) => ({ x: event.offsetX, y: event.offsetY, shift: event.shiftKey });
  let from = null;
  let moved = false;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    [from, moved] = [point(event), false];
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!from) return;
    moved ||= Math.hypot(event.offsetX - from.x, event.offsetY - from.y) > 5;
    if (moved) move(from, point(event));
  });
  canvas.addEventListener("pointerup", (event) => {
    if (from) (moved ? end : click)?.(from, point(event));
    from = null;
  });
}

export function say(text, tone = "") {
  $("status").textContent = text;
  $("status").className = tone;
}

export function warn(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

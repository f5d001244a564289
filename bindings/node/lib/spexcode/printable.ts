/** Text from a project can then neither drive a terminal nor start a line of its own, which a hook might act on. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`)
}

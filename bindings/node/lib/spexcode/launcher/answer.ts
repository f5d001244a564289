/** What a command prints, line by line, and its exit status. */
export interface Answer {
  status: number
  stdout?: string[]
  stderr?: string[]
}

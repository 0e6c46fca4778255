/** `hostname` is as a parsed URL has it: in lower case, with no port. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Where the pods of each revision are: EndpointSlices in a cluster, local processes under `skillgate dev`. */
export interface Backends {
  /** The ready pods as origins, such as `http://10.0.0.5:8080`. The same array is returned until they change. */
  originsOf(namespace: string, revision: string): readonly string[];
  /** Calls `listener` after any change, until the returned function is called. */
  subscribe(listener: () => void): () => void;
}

/** The values of endpoint headers. */
export interface Secrets {
  /** Rejects with a message that names the cause and the remedy, never a value. */
  read(namespace: string, name: string, key: string): Promise<string>;
}

/** What Panel passes to a component's `render`: the fields of its Python class, and the ways to talk to it. */
type Model<Fields> = Fields & {
  /** Calls back when a field changes, or when the component leaves the page. */
  on(event: (keyof Fields & string) | "remove", callback: () => void): void;
  /** Calls back with what Python passes to `_send_msg`. */
  on<Message>(event: "msg:custom", callback: (message: Message) => void): void;
  /** Goes to `handle` in Python. */
  send_msg(message: object): void;
};

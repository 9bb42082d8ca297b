export class Cart {
  constructor(owner) {
    this.owner = owner.trim();
    this.lines = [];
  }

  add(title, price, quantity = 1) {
    this.lines.push({ title, price, quantity });
  }

  total() {
    let sum = 0;
    for (const line of this.lines) {
      sum += line.price * line.quantity;
    }
    return sum;
  }

  isEmpty() {
    return this.lines.length === 0;
  }
}

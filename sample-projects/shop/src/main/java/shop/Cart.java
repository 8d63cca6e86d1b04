package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
  private final List<Integer> cents = new ArrayList<>();

  public Cart add(int price) {
    if (price < 0) {
      throw new IllegalArgumentException("negative price");
    }
    cents.add(price);
    return this;
  }

  public int size() {
    return cents.size();
  }

  public int subtotal() {
    return cents.stream().mapToInt(Integer::intValue).sum();
  }

  public int total() {
    return subtotal() + Shipping.fee(subtotal());
  }
}

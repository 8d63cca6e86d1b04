package shop;

public final class Shipping {
  private Shipping() {}

  public static int fee(int subtotal) {
    return subtotal >= 5000 ? 0 : 490;
  }

  public static int days(boolean express) {
    return express ? 1 : 4;
  }
}

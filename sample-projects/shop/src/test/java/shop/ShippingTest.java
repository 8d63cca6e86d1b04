package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ShippingTest {
  @Test
  void isFreeFromFiftyEuros() {
    assertEquals(0, Shipping.fee(5000));
  }

  @Test
  void expressTakesOneDay() {
    assertEquals(1, Shipping.days(true));
  }
}

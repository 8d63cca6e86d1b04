package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class CartTest {
  @Test
  void countsItems() {
    assertEquals(2, new Cart().add(100).add(250).size());
  }

  @Test
  void sumsPrices() {
    assertEquals(350, new Cart().add(100).add(250).subtotal());
  }

  @Test
  void refusesNegativePrices() {
    assertThrows(IllegalArgumentException.class, () -> new Cart().add(-1));
  }

  @Test
  void addsShipping() {
    assertEquals(590, new Cart().add(100).total());
  }
}
